<script lang="ts">
  import Bot from "@lucide/svelte/icons/bot";
  import Cog from "@lucide/svelte/icons/cog";
  import Cpu from "@lucide/svelte/icons/cpu";
  import Eye from "@lucide/svelte/icons/eye";
  import Pin from "@lucide/svelte/icons/pin";
  import Terminal from "@lucide/svelte/icons/terminal";
  import { call, toProblem, type RowId, type SessionId, type Task } from "../api";
  import { navigate, sessionHref } from "../app/route";
  import Badge from "../design/Badge.svelte";
  import Button from "../design/Button.svelte";
  import { firstClick } from "../design/clicks";
  import Link from "../design/Link.svelte";
  import Ticking from "../design/Ticking.svelte";
  import { nowBySecond } from "../format/clock";
  import { ticking } from "../format/time";

  let { sessionId, task, onoutput }: { sessionId: SessionId; task: Task; onoutput: (row: RowId) => void } = $props();

  const ICONS = { shell: Terminal, monitor: Eye, helper: Bot, process: Cpu, other: Cog };
  const Icon = $derived(ICONS[task.kind]);
  const isHelper = $derived(task.kind === "helper");
  const stopping = $derived(task.state === "stopping");
  /** A request that failed. It is drawn on the row, so it goes when the task does. */
  let failure = $state<string | null>(null);

  function attempt(request: Promise<null>) {
    failure = null;
    request.catch((thrown) => (failure = toProblem(thrown).message));
  }

  const stop = () => attempt(call("stop_session_async_task", { sessionId, taskId: task.id }));
  const keep = () => attempt(call("keep_task_running", { sessionId, taskId: task.id, keep: !task.keepRunning }));

  function open() {
    if (isHelper) navigate(sessionHref(sessionId, task.id));
    else if (task.row !== null) onoutput(task.row);
  }
</script>

{#snippet words()}
  <span class="name truncate">{task.name}</span>
  {#if task.progress}<span class={["progress muted small truncate", { mono: !isHelper }]}>{task.progress}</span>{/if}
{/snippet}

<li>
  <div class="bar">
    <Icon size={14} class="muted" role="img" aria-label={task.kind} />
    {#if isHelper || task.row !== null}
      <button
        type="button"
        class="words grow"
        aria-label="Open {isHelper ? 'transcript' : 'output'} of {task.name}"
        title={task.progress ?? task.name}
        onclick={open}
      >
        {@render words()}
      </button>
    {:else}
      <span class="words grow" title={task.name}>{@render words()}</span>
    {/if}
    {#if task.url}<span class="url small truncate">
        <Link href={task.url}>{task.url.replace(/^\w+:\/\/|\/$/g, "")}</Link>
      </span>{/if}
    {#if task.keepRunning}<span class="kept"><Badge text="kept running" /></span>{/if}
    {#if task.detached}<span class="kept" title="Only its own Stop ends it"><Badge text="detached" /></span>{/if}
    <span class="age muted small"><Ticking text={ticking(nowBySecond() - task.startedAt)} /></span>
    {#if !isHelper}
      <Button
        variant="quiet"
        icon={Pin}
        label="Keep running: {task.name}"
        title="Keep running: do not wait for it, and do not stop it at the time limit"
        aria-pressed={task.keepRunning}
        onclick={keep}
      />
    {/if}
    {#if task.canStop || stopping}
      <Button aria-label="{stopping ? 'Stopping' : 'Stop'} {task.name}" disabled={stopping} onclick={firstClick(stop)}>
        {stopping ? "Stopping…" : "Stop"}
      </Button>
    {/if}
  </div>
  <p class="notice small" role="status">{failure ?? task.notice ?? ""}</p>
</li>

<style>
  li {
    border-top: 1px solid var(--border);
  }
  .words {
    display: flex;
    align-items: baseline;
    gap: 0 8px;
    padding-block: 3px;
    border-radius: 4px;
  }
  button:hover .name {
    text-decoration: underline;
    text-underline-offset: 2px;
  }
  .progress {
    flex: 1;
  }
  .url {
    max-width: 30%;
  }
  .age,
  .kept {
    flex: none;
  }
  .notice {
    padding-inline: 34px 12px;
    color: var(--warning);
    overflow-wrap: anywhere;
  }
  .notice:not(:empty) {
    padding-bottom: 6px;
  }
  @media (max-width: 520px) {
    .words {
      display: grid;
    }
    .kept {
      display: none;
    }
  }
</style>

<!-- @component A helper's own transcript, under the path of helpers that leads to it. -->
<script lang="ts">
  import ArrowLeft from "@lucide/svelte/icons/arrow-left";
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import { onDestroy, untrack } from "svelte";
  import { call, type SessionId, type Task, type TaskId } from "../api";
  import { sessionHref } from "../app/route";
  import { report } from "../design/toasts.svelte";
  import { Transcript } from "../transcript/transcript.svelte";
  import TranscriptView from "../transcript/TranscriptView.svelte";

  let { sessionId, helper }: { sessionId: SessionId; helper: TaskId } = $props();

  const transcript = untrack(() => new Transcript(sessionId, helper));
  onDestroy(() => transcript.close());

  let tasks = $state.raw<Task[]>([]);
  call("get_session", { sessionId: transcript.sessionId }).then((detail) => (tasks = detail.tasks), report);

  const path = $derived.by(() => {
    const found: Task[] = [];
    const byId = (id: TaskId | null) => tasks.find((task) => task.id === id);
    for (let task = byId(helper); task && !found.includes(task); task = byId(task.parent)) found.unshift(task);
    return found;
  });
</script>

<div class="helper">
  <nav class="line" aria-label="Helpers">
    <a class="back line" href={sessionHref(sessionId)}><ArrowLeft size={14} aria-hidden="true" />Back to the session</a>
    {#each path as task (task.id)}
      <ChevronRight size={14} aria-hidden="true" />
      {#if task.id === helper}<strong class="truncate" aria-current="page">{task.name}</strong>
      {:else}<a class="truncate" href={sessionHref(sessionId, task.id)}>{task.name}</a>{/if}
    {/each}
  </nav>
  <div class="rows grow"><TranscriptView {transcript} label="Helper’s transcript" /></div>
</div>

<style>
  .helper {
    position: absolute;
    inset: 0;
    display: flex;
    flex-direction: column;
  }
  nav {
    gap: 6px;
    padding: 8px 18px;
    border-bottom: 1px solid var(--border);
    background: var(--bg-card);
    color: var(--text-muted);
  }
  a {
    text-decoration: none;
  }
  .back {
    flex: none;
    gap: 6px;
  }
  strong {
    color: var(--text);
    font-weight: 500;
  }
  .rows {
    position: relative;
  }
</style>

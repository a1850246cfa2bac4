<script lang="ts">
  import { untrack } from "svelte";
  import { SvelteMap } from "svelte/reactivity";
  import { Attempt } from "../agents/attempt.svelte";
  import Failure from "../agents/Failure.svelte";
  import { call, type Outcome, type SessionSummary } from "../api";
  import Button from "../design/Button.svelte";
  import Dialog from "../design/Dialog.svelte";
  import VirtualList from "../virtual/VirtualList.svelte";
  import { Reading } from "./reading.svelte";
  import { SESSION } from "./review.svelte";
  import { counted } from "./wording";

  interface Props {
    session: SessionSummary;
    uncommitted: string[];
    onclose: (done?: Outcome) => void;
  }

  let { session, uncommitted, onclose }: Props = $props();

  const { id: sessionId, title } = untrack(() => session);
  const changed = new Reading(() => call("list_changed_files", { sessionId, stretch: SESSION }));
  const ofSession = $derived(new Set(changed.value?.files.flatMap(({ path, oldPath }) => [path, oldPath])));
  const choices = new SvelteMap<string, boolean>();
  const isChosen = (path: string) => choices.get(path) ?? ofSession.has(path);
  const paths = $derived(uncommitted.filter(isChosen));
  const items = $derived(uncommitted.map((key) => ({ key })));
  const committing = new Attempt();
  let message = $state(title);

  const commit = async () => onclose(await call("commit_changes", { sessionId, message, paths }));
</script>

<Dialog title="Commit" onclose={() => onclose()}>
  <textarea aria-label="Commit message" rows="3" bind:value={message}></textarea>
  <div class="files card">
    <VirtualList {items} estimate={() => 26} label="Files to commit" stick="start" inset={4}>
      {#snippet children({ key: path })}
        <label class="line">
          <input type="checkbox" bind:checked={() => isChosen(path), (chosen) => choices.set(path, chosen)} />
          <span class="mono verbatim grow">{path}</span>
          {#if changed.value && !ofSession.has(path)}<span class="muted small">not from this session</span>{/if}
        </label>
      {/snippet}
    </VirtualList>
  </div>
  <Failure problem={committing.problem} />
  {#snippet actions()}
    <Button onclick={() => onclose()}>Cancel</Button>
    <Button
      variant="primary"
      disabled={committing.busy || paths.length === 0 || !message.trim()}
      onclick={() => committing.run(commit)}
    >
      {committing.busy ? "Committing…" : `Commit ${counted(paths.length, "file")}`}
    </Button>
  {/snippet}
</Dialog>

<style>
  textarea {
    flex: none;
    resize: vertical;
  }
  .files {
    display: flex;
    flex: none;
    flex-direction: column;
    max-height: 240px;
  }
  input {
    flex: none;
  }
  label {
    min-height: 26px;
    padding-inline: 8px 12px;
  }
</style>

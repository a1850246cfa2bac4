<script lang="ts">
  import { untrack } from "svelte";
  import { SvelteMap } from "svelte/reactivity";
  import { call, type Outcome, type SessionSummary } from "../api";
  import FormDialog from "../design/FormDialog.svelte";
  import { Reading } from "../design/reading.svelte";
  import VirtualList from "../virtual/VirtualList.svelte";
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
  let message = $state(title);

  const submit = () => call("commit_changes", { sessionId, message, paths });
</script>

<FormDialog
  title="Commit"
  action="Commit {counted(paths.length, 'file')}"
  busy="Committing…"
  ready={paths.length > 0 && message.trim() !== ""}
  {submit}
  {onclose}
>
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
</FormDialog>

<style>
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

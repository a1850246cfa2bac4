<!-- @component What an undo would do to each file, and the yes that some of them need. -->
<script lang="ts" module>
  import type { UndoFile } from "../api";

  export function mayUndo(files: UndoFile[] | null, confirmed: boolean): boolean {
    return !!files?.length && files.every(({ action, reported }) => action !== "conflict" && (reported || confirmed));
  }
</script>

<script lang="ts">
  import Badge from "../design/Badge.svelte";
  import Callout from "../design/Callout.svelte";
  import VirtualList from "../virtual/VirtualList.svelte";
  import { counted } from "./wording";

  let { files, confirmed = $bindable() }: { files: UndoFile[]; confirmed: boolean } = $props();

  const VERBS = { restore: "Restore", delete: "Delete", merge: "Restore", conflict: "Conflict" };
  const conflicts = $derived(files.filter(({ action }) => action === "conflict").length);
  const doubtful = $derived(files.filter(({ reported }) => !reported).length);
  const gravity = (file: UndoFile) => (file.action === "conflict" ? 2 : file.reported ? 0 : 1);
  const items = $derived(files.map((file) => ({ key: file.path, ...file })).sort((a, b) => gravity(b) - gravity(a)));
</script>

{#if files.length === 0}
  <p class="muted">There is nothing to undo: the files are already as they were.</p>
{:else}
  <div class="files card">
    <VirtualList {items} estimate={() => 26} label="Files to undo" stick="start" inset={4}>
      {#snippet children({ path, action, reported })}
        <div class="file line">
          <span class="verb muted small">{VERBS[action]}</span>
          <span class="mono verbatim grow">{path}</span>
          {#if action === "conflict"}<Badge text="edited since" tone="danger" />
          {:else if !reported}<Badge text="not reported" tone="warning" />{/if}
          {#if action === "merge"}<Badge text="later edits stay" />{/if}
        </div>
      {/snippet}
    </VirtualList>
  </div>
  {#if conflicts > 0}
    <Callout
      message="This would overwrite later edits to {counted(
        conflicts,
        'file',
      )}, so it cannot be undone as a whole. The other files can be undone one by one."
    />
  {:else if doubtful > 0}
    <label class="line">
      <input type="checkbox" bind:checked={confirmed} />
      <span>
        Also undo the {counted(doubtful, "file")} that the agent did not report editing. A command may have made those changes,
        or you may have.
      </span>
    </label>
  {/if}
{/if}

<style>
  .files {
    display: flex;
    flex: none;
    flex-direction: column;
    max-height: 240px;
  }
  .file {
    min-height: 26px;
    padding: 2px 12px;
  }
  .verb {
    width: 48px;
  }
  input {
    flex: none;
  }
  label {
    align-items: start;
  }
</style>

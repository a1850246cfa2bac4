<script lang="ts">
  import type { ChangedFile, FileChange } from "../api";
  import DiffStat from "../code/DiffStat.svelte";
  import VirtualList from "../virtual/VirtualList.svelte";

  let { files, shown, onshow }: { files: ChangedFile[]; shown: string; onshow: (path: string) => void } = $props();

  const ROW_HEIGHT = 26;
  const LETTERS: Record<FileChange, string> = { added: "A", modified: "M", deleted: "D", renamed: "R" };
  const items = $derived(files.map((file) => ({ key: file.path, file })));
</script>

<div class="files">
  <VirtualList {items} estimate={() => ROW_HEIGHT} label="Changed files" stick="start" inset={4}>
    {#snippet children({ file })}
      {const slash = $derived(file.path.lastIndexOf("/") + 1)}
      <button class="line" aria-current={file.path === shown} title={file.path} onclick={() => onshow(file.path)}>
        <span class="letter mono {file.change}" aria-hidden="true">{LETTERS[file.change]}</span>
        <span class="path grow">
          <span class="muted truncate">{file.path.slice(0, slash)}</span><span class="name truncate">
            {file.path.slice(slash)}
          </span>
        </span>
        <span class="visually-hidden">{file.change}</span>
        {#if file.content !== "text"}
          <span class="muted small">{file.content}</span>
        {:else if file.added + file.removed > 0}
          <DiffStat added={file.added} removed={file.removed} />
        {/if}
      </button>
    {/snippet}
  </VirtualList>
</div>

<style>
  .files {
    display: flex;
    flex: none;
    flex-direction: column;
    max-height: min(203px, 26vh);
    border-bottom: 1px solid var(--border);
  }
  button {
    position: relative;
    width: calc(100% - 12px);
    height: 26px;
    margin-inline: 6px;
    padding-inline: 8px;
    border-radius: var(--radius);
  }
  button:hover,
  [aria-current="true"] {
    background: var(--bg-hover);
  }
  /* The folder is cut short before the name is. */
  .path {
    display: flex;
  }
  .name {
    flex: none;
    max-width: 100%;
  }
  .letter {
    color: var(--warning);
    font-weight: 600;
  }
  .added {
    color: var(--success);
  }
  .deleted {
    color: var(--danger);
  }
  .renamed {
    color: var(--accent);
  }
</style>

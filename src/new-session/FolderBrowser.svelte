<!-- @component Picks a folder on the host's machine, where a browser's own dialog cannot. -->
<script lang="ts">
  import CornerLeftUp from "@lucide/svelte/icons/corner-left-up";
  import FolderIcon from "@lucide/svelte/icons/folder";
  import { untrack } from "svelte";
  import { callOn, toProblem, type Folder, type Problem } from "../api";
  import Button from "../design/Button.svelte";
  import Callout from "../design/Callout.svelte";
  import Dialog from "../design/Dialog.svelte";
  import { chosen } from "../machines/chosen.svelte";
  import VirtualList from "../virtual/VirtualList.svelte";

  let { start, onpick, onclose }: { start: string; onpick: (path: string) => void; onclose: () => void } = $props();

  let folder = $state.raw<Folder | null>(null);
  let problem = $state.raw<Problem | null>(null);
  let list = $state<VirtualList<{ key: string }>>();
  const items = $derived(folder?.folders.map((name) => ({ key: name })) ?? []);

  async function enter(path: string) {
    try {
      folder = await callOn(chosen.machine, "list_folders", { path });
      problem = null;
      list?.goTo("start");
      list?.focus();
    } catch (thrown) {
      if (!folder && path !== "") await enter("");
      problem = toProblem(thrown);
    }
  }

  void enter(untrack(() => start));
</script>

<Dialog title={chosen.machine ? `Choose a folder on ${chosen.machine}` : "Choose a folder"} {onclose}>
  <div class="line">
    <Button
      icon={CornerLeftUp}
      label="Parent folder"
      disabled={!folder?.parent}
      onclick={() => enter(folder?.parent ?? "")}
    />
    <span class="mono verbatim">{folder?.path ?? "Reading…"}</span>
  </div>
  {#if problem}<Callout message={problem.message} />{/if}
  <div class="folders card">
    {#if folder && items.length === 0}<p class="muted">No folders inside this one.</p>{/if}
    <VirtualList bind:this={list} {items} estimate={() => 30} label="Folders" stick="start" inset={4}>
      {#snippet children({ key: name })}
        <button type="button" class="line" onclick={() => enter(`${folder?.path.replace(/\/$/, "")}/${name}`)}>
          <FolderIcon size={14} class="muted" aria-hidden="true" /><span class="truncate">{name}</span>
        </button>
      {/snippet}
    </VirtualList>
  </div>
  {#snippet actions()}
    <Button onclick={onclose}>Cancel</Button>
    <Button variant="primary" disabled={!folder} onclick={() => folder && onpick(folder.path)}>Use this folder</Button>
  {/snippet}
</Dialog>

<style>
  .folders {
    display: flex;
    flex-direction: column;
    height: 300px;
  }
  button,
  p {
    width: 100%;
    height: 30px;
    padding: 0 12px;
    outline-offset: -2px;
  }
  p {
    padding-top: 10px;
  }
  button:hover {
    background: var(--bg-hover);
  }
</style>

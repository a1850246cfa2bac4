<script lang="ts">
  import FolderOpen from "@lucide/svelte/icons/folder-open";
  import { inDesktop, pickFolder } from "../api";
  import Button from "../design/Button.svelte";
  import { report } from "../design/toasts.svelte";
  import { chosen } from "../machines/chosen.svelte";
  import { projectNames } from "../sessions/groups";
  import FolderBrowser from "./FolderBrowser.svelte";

  let { folder = $bindable(), recent }: { folder: string; recent: string[] } = $props();

  const id = $props.id();
  let browsing = $state(false);

  async function browse() {
    if (inDesktop && !chosen.machine) folder = (await pickFolder(folder)) ?? folder;
    else browsing = true;
  }
</script>

<div class="stack">
  <label class="caption" for={id}>Folder</label>
  <div class="field line">
    <input
      {id}
      class="mono grow"
      bind:value={folder}
      placeholder="~/projects/my-app"
      spellcheck="false"
      autocomplete="off"
    />
    <Button icon={FolderOpen} onclick={() => browse().catch(report)}>Browse…</Button>
  </div>
  {#if recent.length > 0}
    <div class="recent line wrap" role="group" aria-label="Recent projects">
      <span class="muted small">Recent</span>
      {#each projectNames(recent) as [path, name] (path)}
        <Button variant="quiet" title={path} aria-pressed={path === folder} onclick={() => (folder = path)}>
          <span class="truncate">{name}</span>
        </Button>
      {/each}
    </div>
  {/if}
</div>

{#if browsing}
  <FolderBrowser
    start={folder}
    onpick={(path) => ([folder, browsing] = [path, false])}
    onclose={() => (browsing = false)}
  />
{/if}

<style>
  .stack {
    gap: 6px;
  }
  .field {
    align-items: stretch;
  }
  .recent {
    gap: 2px 6px;
  }
</style>

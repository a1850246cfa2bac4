<!-- @component Takes files that are dropped anywhere on the window. -->
<script lang="ts">
  import { LIMIT } from "./upload";

  let { ondrop }: { ondrop: (files: File[]) => void } = $props();

  /** Elements that the pointer has entered and not left. */
  let depth = $state(0);

  const withFiles = (handle: (files: FileList) => void) => (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    handle(event.dataTransfer.files);
  };
</script>

<svelte:window
  ondragenter={withFiles(() => depth++)}
  ondragleave={withFiles(() => (depth = Math.max(0, depth - 1)))}
  ondragover={withFiles(() => {})}
  ondrop={withFiles((files) => {
    depth = 0;
    ondrop([...files]);
  })}
/>

{#if depth > 0}<div class="zone">Drop to attach, up to {LIMIT} each</div>{/if}

<style>
  .zone {
    position: fixed;
    z-index: 4;
    inset: 10px;
    display: grid;
    place-items: center;
    border: 2px dashed var(--accent);
    border-radius: 12px;
    background: color-mix(in srgb, var(--bg) 88%, transparent);
    font-size: 15px;
    pointer-events: none;
  }
</style>

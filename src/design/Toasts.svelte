<script lang="ts">
  import Button from "./Button.svelte";
  import Callout from "./Callout.svelte";
  import { toasts } from "./toasts.svelte";

  /** A message that is on the screen already. */
  let { except }: { except?: string } = $props();
</script>

<div class="toasts stack">
  {#each toasts as toast, index (toast.message)}
    {#if toast.message !== except}<div class="toast">
        <Callout {...toast}><div><Button onclick={() => toasts.splice(index, 1)}>Dismiss</Button></div></Callout>
      </div>{/if}
  {/each}
</div>

<style>
  .toasts {
    position: fixed;
    z-index: 4;
    top: 56px;
    right: 12px;
    max-width: min(380px, 100vw - 24px);
  }
  .toast {
    border-radius: var(--radius-card);
    box-shadow: var(--shadow);
  }
</style>

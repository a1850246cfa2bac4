<script lang="ts">
  import Button from "./Button.svelte";
  import Callout from "./Callout.svelte";
  import { toasts } from "./toasts.svelte";

  /** A message that is on the screen already. */
  let { except }: { except?: string } = $props();
</script>

{#each toasts as toast, index (toast.message)}
  {#if toast.message !== except}
    <div class="toast">
      <Callout {...toast}><div><Button onclick={() => toasts.splice(index, 1)}>Dismiss</Button></div></Callout>
    </div>
  {/if}
{/each}

<style>
  .toast {
    align-self: end;
    max-width: min(380px, 100%);
  }
</style>

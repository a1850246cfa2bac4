<!-- @component Says where a removed worktree's commits are kept. It outlives the button, which goes with the worktree. -->
<script lang="ts" module>
  let rescues = $state.raw<string[]>([]);

  export function showRescues(kept: string[]) {
    rescues = kept;
  }
</script>

<script lang="ts">
  import Button from "../design/Button.svelte";
  import Dialog from "../design/Dialog.svelte";

  const onclose = () => showRescues([]);
</script>

{#if rescues.length > 0}
  <Dialog title="The worktree is removed" {onclose}>
    {#each rescues as rescue (rescue)}<p class="verbatim">{rescue}</p>{/each}
    {#snippet actions()}<Button onclick={onclose}>Done</Button>{/snippet}
  </Dialog>
{/if}

<!-- @component The button that removes a worktree. It asks a second time if that would lose work. -->
<script lang="ts">
  import Trash from "@lucide/svelte/icons/trash";
  import { call, type SessionId, type Worktree } from "../api";
  import { Attempt } from "../design/attempt.svelte";
  import Button from "../design/Button.svelte";
  import Callout from "../design/Callout.svelte";
  import { firstClick } from "../design/clicks";
  import Dialog from "../design/Dialog.svelte";
  import { showRescues } from "./RescueDialog.svelte";

  let { sessionId, worktree, onremoved }: { sessionId?: SessionId; worktree: Worktree; onremoved: () => void } =
    $props();

  const removing = new Attempt();
  const unsaved = $derived(removing.problem?.code === "needs_confirmation");
  let asking = $state(false);

  function onclose() {
    [asking, removing.problem] = [false, null];
  }

  async function remove(confirmed: boolean) {
    await removing.run(async () => {
      showRescues(await call("remove_worktree", { sessionId, path: worktree.path, confirmed }));
      onclose();
      onremoved();
    });
  }
</script>

<Button variant="quiet" icon={Trash} label="Remove the worktree" onclick={() => (asking = true)} />

{#if asking}
  <Dialog title="Remove the worktree?" {onclose}>
    <p>
      The folder of <strong>{worktree.branch}</strong> is deleted. Its sessions can then be read, but not continued.
    </p>
    <p class="muted mono verbatim">{worktree.path}</p>
    {#if removing.problem}
      <Callout
        level={unsaved ? "warning" : "error"}
        message={removing.problem.message}
        detail={removing.problem.detail}
      />
    {/if}
    {#snippet actions()}
      <Button onclick={onclose}>Cancel</Button>
      <!-- The second click of a double click has not read the warning. -->
      <Button variant="danger" disabled={removing.busy} onclick={firstClick(() => remove(unsaved))}>
        {unsaved ? "Remove all the same" : "Remove"}
      </Button>
    {/snippet}
  </Dialog>
{/if}

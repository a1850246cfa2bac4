<script lang="ts">
  import { Attempt } from "../agents/attempt.svelte";
  import Failure from "../agents/Failure.svelte";
  import { call, type Machine } from "../api";
  import Button from "../design/Button.svelte";
  import Dialog from "../design/Dialog.svelte";

  let { machine, onclose }: { machine: Machine; onclose: () => void } = $props();
  const removal = new Attempt();
  let deleteCopies = $state(false);

  async function remove() {
    if (await removal.run(() => call("remove_machine", { name: machine.name, deleteCopies }))) onclose();
  }
</script>

<Dialog title="Remove {machine.name}?" {onclose}>
  <p>Nothing changes on {machine.name}: its sessions go on there, and come back if you add it again.</p>
  {#if machine.sessions > 0}
    <label class="line">
      <input type="checkbox" bind:checked={deleteCopies} /> Delete their copies on this machine
    </label>
  {/if}
  <Failure problem={removal.problem} />
  {#snippet actions()}
    <Button onclick={onclose}>Cancel</Button>
    <Button variant="danger" disabled={removal.busy} onclick={remove}>Remove</Button>
  {/snippet}
</Dialog>

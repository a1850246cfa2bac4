<script lang="ts">
  import { call, toProblem, type Machine } from "../api";
  import FormDialog from "../design/FormDialog.svelte";

  let { machine, onclose }: { machine: Machine; onclose: () => void } = $props();

  let deleteCopies = $state(false);

  let hasUnsent = $state(false);
  let confirmed = $state(false);

  async function submit() {
    try {
      await call("remove_machine", { name: machine.name, deleteCopies, confirmed });
    } catch (thrown) {
      hasUnsent ||= toProblem(thrown).code === "needs_confirmation";
      throw thrown;
    }
  }
</script>

<FormDialog title="Remove {machine.name}?" action="Remove" danger {submit} {onclose}>
  <p>Nothing changes on {machine.name}: its sessions go on there, and come back if you add it again.</p>
  {#if machine.sessions > 0}
    <label class="line">
      <input type="checkbox" bind:checked={deleteCopies} /> Delete their copies on this machine
    </label>
  {/if}
  {#if hasUnsent && deleteCopies}
    <label class="line"><input type="checkbox" bind:checked={confirmed} /> Delete the unsent messages too</label>
  {/if}
</FormDialog>

<script lang="ts">
  import { call, type Machine } from "../api";
  import FormDialog from "../design/FormDialog.svelte";

  let { machine, onclose }: { machine: Machine; onclose: () => void } = $props();

  let deleteCopies = $state(false);

  const submit = () => call("remove_machine", { name: machine.name, deleteCopies });
</script>

<FormDialog title="Remove {machine.name}?" action="Remove" danger {submit} {onclose}>
  <p>Nothing changes on {machine.name}: its sessions go on there, and come back if you add it again.</p>
  {#if machine.sessions > 0}
    <label class="line">
      <input type="checkbox" bind:checked={deleteCopies} /> Delete their copies on this machine
    </label>
  {/if}
</FormDialog>

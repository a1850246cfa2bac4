<!-- @component Where a new session starts. It is there only for those who have another machine. -->
<script lang="ts">
  import Callout from "../design/Callout.svelte";
  import { chosen } from "./chosen.svelte";
  import { machines } from "./machines.svelte";
  import Mend from "./Mend.svelte";

  const id = $props.id();
  const machine = $derived(machines.find(chosen.machine));
</script>

{#if machines.list?.length}
  <div class="stack">
    <label class="caption" for={id}>Machine</label>
    <select {id} bind:value={chosen.machine}>
      <option value={null}>This machine</option>
      {#each machines.list as { name, link } (name)}
        <option value={name}>{name}{link.type === "connected" ? "" : ` (${link.type})`}</option>
      {/each}
    </select>
    {#if machine?.link.type === "down"}
      <Callout level="warning" message={machine.link.problem.message}>
        <div class="line wrap"><Mend name={machine.name} /></div>
      </Callout>
    {/if}
  </div>
{/if}

<style>
  .stack {
    gap: 6px;
  }
  select {
    align-self: start;
    min-width: 200px;
    max-width: 100%;
  }
</style>

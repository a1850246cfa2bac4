<!-- @component Where a new session starts, beside its children. Only those who have another machine see it. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Callout from "../design/Callout.svelte";
  import { chosen } from "./chosen.svelte";
  import { machines } from "./machines.svelte";
  import Mend from "./Mend.svelte";

  let { children }: { children: Snippet } = $props();
  const id = $props.id();
  const machine = $derived(machines.find(chosen.machine));
</script>

<div class="fields line wrap">
  {#if machines.list?.length}
    <div class="machine stack">
      <label class="caption" for={id}>Machine</label>
      <select {id} bind:value={chosen.machine}>
        <option value={null}>This machine</option>
        {#each machines.list as { name, link } (name)}
          <option value={name}>{name}{link.type === "connected" ? "" : ` (${link.type})`}</option>
        {/each}
      </select>
    </div>
  {/if}
  <div class="beside grow">{@render children()}</div>
</div>
{#if machine?.link.type === "down"}
  <Callout level="warning" message={machine.link.problem.message}>
    <div class="line wrap"><Mend name={machine.name} /></div>
  </Callout>
{/if}

<style>
  .fields {
    align-items: start;
    gap: 18px 10px;
  }
  .machine {
    gap: 6px;
    width: 160px;
  }
  .beside {
    flex-basis: 280px;
  }
</style>

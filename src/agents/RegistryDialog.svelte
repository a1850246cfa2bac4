<!-- @component The ACP registry, which is fetched when this opens and at no other time. -->
<script lang="ts">
  import { call, type RegistryAgent } from "../api";
  import { Attempt } from "../design/attempt.svelte";
  import Button from "../design/Button.svelte";
  import Dialog from "../design/Dialog.svelte";
  import Failure from "../design/Failure.svelte";
  import RegistryRow from "./RegistryRow.svelte";

  let { onclose }: { onclose: () => void } = $props();
  const loading = new Attempt();
  let agents = $state.raw<RegistryAgent[] | null>(null);
  let filter = $state("");
  const wanted = $derived(filter.trim().toLowerCase());
  const shown = $derived(
    agents?.filter((it) => `${it.id} ${it.name} ${it.description}`.toLowerCase().includes(wanted)),
  );

  const load = () => loading.read(async () => (agents = await call("list_registry", { registry: null })));
  void load();
</script>

<Dialog title="ACP registry" wide {onclose}>
  <p class="muted">These agents are made by others, and run with your rights. Install only those that you trust.</p>
  <input type="search" aria-label="Search the registry" placeholder="Search" bind:value={filter} />
  {#if shown?.length}
    <ul class="card">
      {#each shown as agent (agent)}<RegistryRow {agent} />{/each}
    </ul>
  {:else if shown}
    <p class="muted">No agent is listed{wanted && " by that name"}. You can add any ACP agent by its command.</p>
  {:else if loading.busy}
    <p class="muted" role="status">Fetching the registry…</p>
  {/if}
  <Failure problem={loading.problem}><div><Button onclick={load}>Try again</Button></div></Failure>
</Dialog>

<style>
  ul {
    flex: none;
  }
</style>

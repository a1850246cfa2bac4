<!-- @component For a user with no agent yet. Once shown it stays, so that signing in can follow the install. -->
<script lang="ts">
  import type { AgentId } from "../api";
  import Section from "../design/Section.svelte";
  import AgentRow from "./AgentRow.svelte";
  import Findings from "./Findings.svelte";
  import { setup } from "./setup.svelte";

  let { onchoose }: { onchoose: (id: AgentId) => void } = $props();
  const real = $derived(setup.agents.filter(({ agent }) => !agent.demo));
  let shown = $state(false);

  $effect(() => {
    if (real.length && !real.some(({ agent }) => agent.installed)) shown = true;
  });
</script>

{#if shown}
  <Section title="Install an agent for real work">
    <ul class="card">
      {#each real as entry (entry.agent.id)}
        {const { id } = $derived(entry.agent)}
        <AgentRow {entry} oninstalled={() => onchoose(id)} />
      {/each}
    </ul>
    <p class="muted small">Other agents, and your own commands, are under <a href="#/agents">Agents</a>.</p>
  </Section>
  <Findings onlyProblems />
{/if}

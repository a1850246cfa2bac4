<script lang="ts">
  import type { AgentChoice, AgentInfo } from "../api";
  import Badge from "../design/Badge.svelte";

  let { choice = $bindable(), agents }: { choice: AgentChoice | null; agents: AgentInfo[] } = $props();

  const id = $props.id();
  const chosen = $derived(agents.find((agent) => choice?.type === "known" && choice.id === agent.id));
</script>

<div class="stack">
  <span class="caption" {id}>Agent</span>
  <div class="agents line wrap" role="radiogroup" aria-labelledby={id}>
    {#each agents as agent (agent.id)}
      <label class="line">
        <input
          type="radio"
          name={id}
          checked={agent === chosen}
          onchange={() => (choice = { type: "known", id: agent.id })}
        />
        {agent.name}
        {#if agent.demo}<Badge text="no account needed" />{/if}
      </label>
    {/each}
    <label class="line">
      <input
        type="radio"
        name={id}
        checked={choice?.type === "command"}
        onchange={() => (choice = { type: "command", command: "" })}
      />
      Custom command
    </label>
  </div>
  {#if choice?.type === "command"}
    <input
      class="mono"
      aria-label="Agent command"
      placeholder="my-agent --acp"
      spellcheck="false"
      value={choice.command}
      oninput={(event) => (choice = { type: "command", command: event.currentTarget.value })}
    />
  {/if}
  <p class="muted small">
    {choice?.type === "command"
      ? "Any program that speaks the Agent Client Protocol on its standard streams."
      : chosen?.description}
  </p>
</div>

<style>
  .stack,
  .agents {
    gap: 6px;
  }
  label {
    position: relative;
    height: 34px;
    padding: 0 12px;
    border: 1px solid var(--border-strong);
    border-radius: 8px;
    font-weight: 500;
  }
  label:hover {
    background: var(--bg-hover);
  }
  label:has(:checked) {
    border-color: var(--accent);
    background: var(--accent-soft);
  }
  label:has(:focus-visible) {
    outline: 2px solid var(--accent);
    outline-offset: 1px;
  }
  [type="radio"] {
    position: absolute;
    inset: 0;
    width: 100%;
    height: 100%;
    margin: 0;
    opacity: 0;
    cursor: pointer;
  }
  p {
    min-height: 18px;
  }
</style>

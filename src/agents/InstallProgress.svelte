<!-- @component An agent's install while it runs, whichever window or terminal started it. -->
<script lang="ts">
  import { type AgentId } from "../api";
  import Button from "../design/Button.svelte";
  import { report } from "../design/toasts.svelte";
  import { setupHere } from "./setup.svelte";

  let { id, name }: { id: AgentId; name: string } = $props();
  const setup = setupHere();
  const job = $derived(setup.job(id));
</script>

{#if job?.type === "installing"}
  <div class="line" role="group" aria-label="Installing {name}">
    {#if job.fraction !== null}<progress value={job.fraction} aria-label="Download"></progress>{/if}
    <span class="muted small">{job.step}…</span>
    <Button variant="quiet" onclick={() => setup.call("cancel_agent_job", { id }).catch(report)}>Cancel</Button>
  </div>
{/if}

<style>
  progress {
    width: 80px;
    accent-color: var(--accent);
  }
</style>

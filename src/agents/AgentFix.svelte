<!-- @component Installs or signs in, in place, for a session whose agent is missing or signed out. -->
<script lang="ts">
  import type { AgentId, ApiError } from "../api";
  import Button from "../design/Button.svelte";
  import Failure from "../design/Failure.svelte";
  import { Installer } from "./install.svelte";
  import InstallProgress from "./InstallProgress.svelte";
  import { setupHere } from "./setup.svelte";
  import SignInDialog from "./SignInDialog.svelte";

  let { agent: id, problem, onready }: { agent: AgentId; problem: ApiError; onready: () => void } = $props();
  const setup = setupHere();
  const entry = $derived(setup.find(id));
  const installing = new Installer();
  const failure = $derived(installing.problem ?? setup.installFailure(id));
  let signingIn = $state(false);

  async function install() {
    if (await installing.install(id)) onready();
  }
</script>

{#if entry}
  {const { name } = $derived(entry.agent)}
  {#if problem.code === "signed_out"}
    <Button variant="primary" onclick={() => (signingIn = true)}>Sign in to {name}</Button>
    {#if signingIn}<SignInDialog {id} {name} onclose={() => (signingIn = false)} ondone={onready} />{/if}
  {:else if setup.job(id)?.type === "installing"}
    <InstallProgress {id} {name} />
  {:else if problem.code === "agent_missing" && entry.pinned && !entry.command}
    <Button variant="primary" disabled={installing.busy} onclick={install}>Install {name}</Button>
  {:else if problem.code === "agent_missing" && !setup.machine}
    <a href="#/agents">Open Agents</a>
  {/if}
  {#if failure}<div class="below"><Failure problem={failure} /></div>{/if}
{/if}

<style>
  .below {
    order: 1;
    width: 100%;
  }
</style>

<script lang="ts">
  import type { RegistryAgent } from "../api";
  import Badge from "../design/Badge.svelte";
  import Button from "../design/Button.svelte";
  import Row from "../design/Row.svelte";
  import { Installer } from "./install.svelte";
  import InstallProgress from "./InstallProgress.svelte";
  import { setup } from "./setup.svelte";

  let { agent }: { agent: RegistryAgent } = $props();
  const { id, name } = $derived(agent);
  const installed = $derived(setup.find(id)?.version);
  const installing = new Installer();
  const install = () => installing.install(id);
</script>

<Row
  {name}
  description={agent.description}
  code={agent.source}
  problem={installing.problem ?? setup.installFailure(id)}
>
  {#snippet badges()}<span class="muted small">{agent.version}</span>{/snippet}
  {#if setup.job(id)?.type === "installing"}
    <InstallProgress {id} {name} />
  {:else if installed === agent.version}
    <Badge text="Installed" tone="success" />
  {:else if agent.source}
    {const verb = $derived(installed ? "Update" : "Install")}
    <Button label="{verb} {name}" disabled={installing.busy} onclick={install}>{verb}</Button>
  {:else}
    <Badge text="Not for this system" />
  {/if}
</Row>

<script lang="ts">
  import Library from "@lucide/svelte/icons/library";
  import Plus from "@lucide/svelte/icons/plus";
  import Screen from "../app/Screen.svelte";
  import Button from "../design/Button.svelte";
  import Row from "../design/Row.svelte";
  import Section from "../design/Section.svelte";
  import SettingsMistake from "../settings/SettingsMistake.svelte";
  import AgentDialog from "./AgentDialog.svelte";
  import AgentRow from "./AgentRow.svelte";
  import Findings from "./Findings.svelte";
  import InstallProgress from "./InstallProgress.svelte";
  import RegistryDialog from "./RegistryDialog.svelte";
  import { setup } from "./setup.svelte";

  let dialog = $state<"registry" | "custom" | null>(null);
  const onclose = () => (dialog = null);
  /** From the registry, and not known until their install has succeeded. */
  const arriving = $derived(
    Object.keys({ ...setup.state?.jobs, ...setup.state?.installFailures }).filter((id) => !setup.find(id)),
  );
  setup.refresh();
</script>

<Screen title="Agents">
  <SettingsMistake />
  {#if setup.agents.length}
    <Section title="Your agents">
      {#snippet actions()}
        <Button icon={Library} onclick={() => (dialog = "registry")}>Browse the registry</Button>
        <Button icon={Plus} onclick={() => (dialog = "custom")}>Add by command</Button>
      {/snippet}
      <ul class="card">
        {#each setup.agents as entry (entry.agent.id)}<AgentRow {entry} />{/each}
        {#each arriving as id (id)}<Row name={id} problem={setup.installFailure(id)}>
            <InstallProgress {id} name={id} />
          </Row>{/each}
      </ul>
    </Section>
  {/if}
  <Findings />
</Screen>

{#if dialog === "registry"}<RegistryDialog {onclose} />{:else if dialog === "custom"}<AgentDialog {onclose} />{/if}

<script lang="ts">
  import Plus from "@lucide/svelte/icons/plus";
  import type { SettingValues } from "../api";
  import Button from "../design/Button.svelte";
  import FormDialog from "../design/FormDialog.svelte";
  import Row from "../design/Row.svelte";
  import Section from "../design/Section.svelte";
  import McpServerDialog from "./McpServerDialog.svelte";
  import { save } from "./save";

  let { servers }: { servers: SettingValues["mcpServers"] } = $props();
  let dialog = $state<{ type: "edit"; name?: string } | { type: "remove"; name: string } | null>(null);
  const onclose = () => (dialog = null);
</script>

<Section title="MCP servers">
  {#snippet actions()}<Button icon={Plus} onclick={() => (dialog = { type: "edit" })}>Add a server</Button>{/snippet}
  <ul class="card">
    {#each Object.entries(servers) as [name, server] (name)}
      <Row {name} code={server.type === "http" ? server.url : server.command}>
        <Button variant="quiet" label="Edit {name}" onclick={() => (dialog = { type: "edit", name })}>Edit</Button>
        <Button variant="quiet" label="Remove {name}" onclick={() => (dialog = { type: "remove", name })}>
          Remove
        </Button>
      </Row>
    {:else}
      <Row name="None yet" description="A server that you add gives its tools to every agent that starts afterwards." />
    {/each}
  </ul>
</Section>

{#if dialog?.type === "edit"}
  <McpServerDialog editing={dialog.name} {onclose} />
{:else if dialog}
  {const { name } = $derived(dialog)}
  <FormDialog
    title="Remove {name}?"
    action="Remove"
    danger
    submit={() => save([["mcp_servers", name], null])}
    {onclose}
  >
    <p>Its command, variables and headers are deleted from the settings file.</p>
  </FormDialog>
{/if}

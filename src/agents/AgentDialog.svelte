<!-- @component Adds an agent by its command, or changes how a known one is started. -->
<script lang="ts">
  import { untrack } from "svelte";
  import type { AgentSetup } from "../api";
  import FormDialog from "../design/FormDialog.svelte";
  import { save } from "../settings/save";
  import { setup } from "./setup.svelte";

  let { entry, onclose }: { entry?: AgentSetup; onclose: () => void } = $props();
  const before = untrack(() => entry && setup.state?.settings?.agents[entry.agent.id]);
  let name = $state(before?.name ?? "");
  let command = $state(before?.command ?? "");
  let protocol = $state<string>(before?.protocol ?? "");
  const needsCommand = $derived(!entry?.pinned && !entry?.version);

  function freeId() {
    const words = name.toLowerCase().match(/[a-z0-9]+/g) ?? ["agent"];
    const stem = words.join("-").slice(0, 40);
    let id = stem;
    for (let count = 2; setup.find(id); count++) id = `${stem}-${count}`;
    return id;
  }

  function submit() {
    const table = ["agents", entry?.agent.id ?? freeId()];
    return save([[...table, "name"], name], [[...table, "command"], command], [[...table, "protocol"], protocol]);
  }
</script>

<FormDialog title={entry ? entry.agent.name : "Add an agent"} {submit} {onclose}>
  <label>Name <input bind:value={name} required={!entry} placeholder={entry?.agent.name} /></label>
  <label>
    Command
    <input
      class="mono"
      bind:value={command}
      required={needsCommand}
      spellcheck="false"
      placeholder={needsCommand ? "my-agent --acp" : "The copy that Holdfast installs"}
    />
  </label>
  <p class="muted small">Any program that speaks ACP. No shell runs it, so only quotes and ~ have a meaning.</p>
  <label>
    Protocol
    <select bind:value={protocol}>
      <option value="">Automatic</option>
      <option value="v1">ACP v1</option>
      <option value="v2">ACP v2, where the agent offers it</option>
    </select>
  </label>
</FormDialog>

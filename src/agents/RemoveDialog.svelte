<script lang="ts">
  import { call, type AgentSetup } from "../api";
  import FormDialog from "../design/FormDialog.svelte";

  let { entry, onclose }: { entry: AgentSetup; onclose: () => void } = $props();

  const submit = () => call("remove_agent", { id: entry.agent.id });
</script>

<FormDialog title="Remove {entry.agent.name}?" action="Remove" danger {submit} {onclose}>
  <p>This deletes the copy that Holdfast installed, its settings and its key. Your sessions are kept.</p>
</FormDialog>

<script lang="ts">
  import { call, type AgentSetup } from "../api";
  import Button from "../design/Button.svelte";
  import Dialog from "../design/Dialog.svelte";
  import { Attempt } from "./attempt.svelte";
  import Failure from "./Failure.svelte";

  let { entry, onclose }: { entry: AgentSetup; onclose: () => void } = $props();
  const removal = new Attempt();

  async function remove() {
    if (await removal.run(() => call("remove_agent", { id: entry.agent.id }))) onclose();
  }
</script>

<Dialog title="Remove {entry.agent.name}?" {onclose}>
  <p>This deletes the copy that Holdfast installed, its settings and its key. Your sessions are kept.</p>
  <Failure problem={removal.problem} />
  {#snippet actions()}
    <Button onclick={onclose}>Cancel</Button>
    <Button variant="danger" disabled={removal.busy} onclick={remove}>Remove</Button>
  {/snippet}
</Dialog>

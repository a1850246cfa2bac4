<script lang="ts">
  import Badge from "../design/Badge.svelte";
  import Dialog from "../design/Dialog.svelte";
  import { sessionList } from "../sessions/list.svelte";
  import CopyOutput from "./CopyOutput.svelte";
  import { showOutput, type TaskOutput } from "./shown.svelte";
  import WholeOutput from "./WholeOutput.svelte";

  let { sessionId, taskId, row, name }: TaskOutput = $props();
  const live = $derived(sessionList.holds.get(sessionId)?.tasks.some((task) => task.id === taskId));
</script>

<Dialog title={name} wide onclose={() => showOutput(null)}>
  <div class="card"><WholeOutput {sessionId} {row} /></div>
  {#snippet actions()}
    <span class="grow" role="status"><Badge text={live ? "live" : "ended"} tone={live ? "accent" : "neutral"} /></span>
    <CopyOutput {sessionId} {row} />
  {/snippet}
</Dialog>

<style>
  .card {
    --lines-height: min(640px, 100vh - 200px);
    height: calc(var(--lines-height) + 2px);
  }
</style>

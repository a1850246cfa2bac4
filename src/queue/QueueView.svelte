<script lang="ts">
  import { call, type Queue, type QueueEdit, type SessionId } from "../api";
  import Button from "../design/Button.svelte";
  import { report } from "../design/toasts.svelte";
  import QueuedRow from "./QueuedRow.svelte";

  let { sessionId, queue }: { sessionId: SessionId; queue: Queue } = $props();

  const edit = (change: QueueEdit) => call("edit_queue", { sessionId, edit: change });
</script>

<section aria-label="Queue">
  <div class="bar">
    <span class={["small grow", { paused: queue.paused }]} role="status">
      {queue.items.length} queued{queue.paused ? " · paused until you resume" : ""}
    </span>
    <Button
      variant={queue.paused ? "plain" : "quiet"}
      onclick={() => edit({ type: queue.paused ? "resume" : "pause" }).catch(report)}
    >
      {queue.paused ? "Resume queue" : "Pause queue"}
    </Button>
  </div>
  <ol>
    {#each queue.items as item, index (item.id)}<QueuedRow {item} {index} items={queue.items} {edit} />{/each}
  </ol>
</section>

<style>
  section {
    margin-top: -1px;
    border-top: 1px solid var(--border);
  }
  .bar {
    color: var(--text-muted);
  }
  .paused {
    color: var(--warning);
  }
</style>

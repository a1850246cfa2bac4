<!-- @component All that is live or waits for the user, between the transcript and the bottom of the window. -->
<script lang="ts">
  import type { SessionState } from "../api";
  import CommentsBar from "../changes/CommentsBar.svelte";
  import Composer from "../composer/Composer.svelte";
  import CopyNote from "../machines/CopyNote.svelte";
  import QueueView from "../queue/QueueView.svelte";
  import RequestCard from "../requests/RequestCard.svelte";
  import Tray from "../tray/Tray.svelte";
  import Nudge from "./Nudge.svelte";

  let { state, onsend }: { state: SessionState; onsend: () => void } = $props();
  const { session, controls, queue } = $derived(state);
</script>

<div class="dock column">
  <div class="cards">
    {#if session.remote && session.remote.state !== "live"}<CopyNote remote={session.remote} />{/if}
    {#each controls.requests as request (request.id)}<RequestCard sessionId={session.id} {request} />{/each}
    {#if controls.nudge}<Nudge {session} nudge={controls.nudge} />{/if}
  </div>
  <div class="attached">
    <Tray {state} />
    {#if queue.items.length > 0}<QueueView sessionId={session.id} {queue} />{/if}
    <CommentsBar />
  </div>
  {#if session.remote?.state !== "lost"}<Composer {state} {onsend} />{/if}
</div>

<style>
  .dock {
    display: flex;
    flex-direction: column;
    max-height: calc(100% - 120px);
    padding-bottom: 16px;
  }
  .cards,
  .attached {
    overflow-y: auto;
  }
  .cards > :global(*) {
    margin-bottom: 8px;
  }
  .attached {
    flex-shrink: 0;
    max-height: 34vh;
    margin-inline: 12px;
  }
  .attached:has(:global(.bar)) {
    border: 1px solid var(--border);
    border-bottom: 0;
    border-radius: var(--radius-card) var(--radius-card) 0 0;
    background: var(--bg-card);
  }
  @media (max-width: 720px) {
    .dock {
      padding-bottom: 10px;
    }
    .attached {
      margin-inline: 8px;
    }
  }
</style>

<!-- @component The activity row and the live tasks. In a hold, the activity row is the tasks' header. -->
<script lang="ts">
  import type { SessionState, StopOffer } from "../api";
  import Button from "../design/Button.svelte";
  import { firstClick } from "../design/clicks";
  import Dot from "../design/Dot.svelte";
  import Ticking from "../design/Ticking.svelte";
  import { nowBySecond } from "../format/clock";
  import { ticking } from "../format/time";
  import { stop } from "../session/session.svelte";
  import CapLeft from "./CapLeft.svelte";
  import { endsLabel } from "./stops";
  import TaskList from "./TaskList.svelte";

  let { state }: { state: SessionState } = $props();

  const { session, hold, controls } = $derived(state);
  const active = $derived(controls.activityLabel !== "");
  const mainStop = $derived(active ? controls.stops[0] : undefined);
  const stopAll = $derived(controls.stops.find((offer) => offer.scope === "everything" && offer !== mainStop));
</script>

{#snippet stopButton(offer: StopOffer)}
  <!-- Keyed, so that a press begun on one Stop cannot land on the one that replaces it. -->
  {#key offer.scope}
    <Button
      title={offer.scope === "reply" ? "Esc" : endsLabel(offer)}
      aria-keyshortcuts={offer.scope === "reply" ? "Escape" : undefined}
      onclick={firstClick(() => stop(state, offer.scope))}
    >
      {offer.label}
    </Button>
  {/key}
{/snippet}

<section aria-label="Activity">
  <div class={{ bar: active }}>
    {#if active}<Dot activity={session.activity} />{/if}
    <div class="words line wrap grow">
      <strong role="status">{controls.activityLabel}</strong>
      {#if controls.turnStartedAt !== null}
        <span class="muted small"><Ticking text={ticking(nowBySecond() - controls.turnStartedAt)} /></span>
      {:else if active && hold.cap}
        <CapLeft sessionId={session.id} cap={hold.cap} />
      {/if}
      {#if mainStop?.scope === "everything"}<span class="muted small">{endsLabel(mainStop)}</span>{/if}
    </div>
    {#if mainStop}{@render stopButton(mainStop)}{/if}
  </div>
  {#if hold.tasks.length > 0}
    {#if !hold.holding}
      <div class={["bar", { second: active }]}>
        <Dot activity="waiting" />
        <div class="words line wrap grow">
          <strong>Running in background</strong>
          {#if !active && hold.cap}<CapLeft sessionId={session.id} cap={hold.cap} />{/if}
        </div>
        {#if stopAll}{@render stopButton(stopAll)}{/if}
      </div>
    {/if}
    <TaskList sessionId={session.id} tasks={hold.tasks} />
  {/if}
</section>

<style>
  strong {
    font-weight: 600;
  }
  .words {
    row-gap: 0;
  }
  .bar > :global(.dot) {
    margin-inline: 3px;
  }
  .second {
    border-top: 1px solid var(--border);
  }
</style>

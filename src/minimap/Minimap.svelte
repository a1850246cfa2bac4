<!-- @component One mark for each turn, beside the transcript. A long session's marks are spread evenly over it. -->
<script lang="ts">
  import ArrowDown from "@lucide/svelte/icons/arrow-down";
  import ArrowUp from "@lucide/svelte/icons/arrow-up";
  import { tick } from "svelte";
  import type { Turn } from "../api";
  import { offer } from "../palette/commands.svelte";
  import { KEYS } from "../palette/shortcuts";
  import type { Transcript } from "../transcript/transcript.svelte";

  let { transcript, turns }: { transcript: Transcript; turns: Turn[] } = $props();

  const MOST_MARKS = 40;
  const OUTCOMES = { running: "running", completed: "", stopped: "stopped", failed: "failed" };
  let map = $state<HTMLElement>();
  /** The turn last jumped to. It is the current one until the reader scrolls on or a new turn begins. */
  let chosen = $state<number | null>(null);

  const count = $derived(turns.length);
  const reading = $derived(transcript.readingRow ?? Infinity);
  const current = $derived(
    chosen !== null && turns[chosen]?.row === transcript.marked
      ? chosen
      : Math.max(
          0,
          turns.findLastIndex(({ row }) => row <= reading),
        ),
  );
  const marks = $derived.by(() => {
    const spacing = Math.max(1, (count - 1) / (MOST_MARKS - 1));
    const spread = Array.from({ length: Math.min(count, MOST_MARKS) }, (_, mark) => Math.round(mark * spacing));
    return spread.includes(current) ? spread : spread.with(Math.round(current / spacing), current);
  });

  function go(index: number) {
    const turn = turns[index];
    if (!turn) return index > 0 ? transcript.jumpToEnd() : undefined;
    chosen = index;
    transcript.jumpTo(turn.row);
  }

  async function onkeydown(event: KeyboardEvent) {
    const target = { ArrowUp: current - 1, ArrowDown: current + 1, Home: 0, End: count - 1 }[event.key];
    if (target === undefined || event.altKey) return;
    event.preventDefault();
    go(target);
    await tick();
    map?.querySelector<HTMLElement>("[aria-current]")?.focus();
  }

  function release({ target }: Event) {
    if (target instanceof Element && target.closest(".transcript")) chosen = null;
  }

  offer(() => [
    { label: "Previous turn", icon: ArrowUp, keys: KEYS.previousTurn, select: () => go(current - 1) },
    { label: "Next turn", icon: ArrowDown, keys: KEYS.nextTurn, select: () => go(current + 1) },
  ]);
</script>

<svelte:document
  onwheel={release}
  onpointerdown={release}
  onkeydowncapture={(event) => event.altKey || release(event)}
/>

{#if count > 1}
  <div class="room">
    <nav bind:this={map} aria-label="Turns">
      {#each marks as index, mark (mark)}
        {const { number, preview, outcome } = $derived(turns[index]!)}
        <button
          type="button"
          class={outcome}
          tabindex={index === current ? 0 : -1}
          aria-current={index === current ? "step" : undefined}
          aria-label="Turn {number}{OUTCOMES[outcome] && `, ${OUTCOMES[outcome]}`}: {preview}"
          onclick={() => go(index)}
          {onkeydown}
        >
          <span class="tip line small">
            <span class="muted">{number}</span><span class="truncate">{preview || "Attachments"}</span>
            <span class="muted">{OUTCOMES[outcome]}</span>
          </span>
        </button>
      {/each}
    </nav>
  </div>
{/if}

<style>
  /* A container around the transcript itself would have it laid out twice for each change. */
  .room {
    position: absolute;
    inset: 0;
    container-type: inline-size;
    pointer-events: none;
  }
  nav {
    position: absolute;
    inset: 12px auto 12px 2px;
    display: flex;
    flex-direction: column;
    justify-content: center;
  }
  button {
    position: relative;
    display: flex;
    flex: 0 1 14px;
    align-items: center;
    width: 24px;
    min-height: 0;
    padding-left: 6px;
    border-radius: 4px;
    color: var(--border-strong);
    pointer-events: auto;
  }
  button::before {
    content: "";
    width: 9px;
    border-top: 2px solid;
    border-radius: 1px;
  }
  button:hover,
  [aria-current] {
    color: var(--text);
  }
  button:hover::before,
  [aria-current]::before {
    width: 15px;
  }
  button.running {
    color: var(--accent);
  }
  button.failed {
    color: var(--danger);
  }
  .tip {
    position: absolute;
    z-index: 1;
    left: 28px;
    width: max-content;
    max-width: 360px;
    padding: 5px 4px 5px 10px;
    border: 1px solid var(--border-strong);
    border-radius: var(--radius);
    background: var(--bg-field);
    color: var(--text);
    box-shadow: var(--shadow);
    pointer-events: none;
  }
  button:not(:hover, :focus-visible) .tip {
    display: none;
  }
  /* It needs a margin beside the text, which an open panel can take away. */
  @container (max-width: 820px) {
    nav {
      display: none;
    }
  }
</style>

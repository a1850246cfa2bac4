<script lang="ts">
  import VirtualList from "../virtual/VirtualList.svelte";
  import { groupSessions, type Entry } from "./groups";
  import { sessionList } from "./list.svelte";
  import SessionLink from "./SessionLink.svelte";

  let showArchived = $state(false);
  const entries = $derived(groupSessions(sessionList.sessions, showArchived));
  const estimate = (entry: Entry) => (entry.type === "session" ? 52 : 34);

  /** The list is one stop for Tab, however long it is. The arrow keys move within it. */
  function onkeydown(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("a, button")];
    const at = stops.findIndex((stop) => stop === document.activeElement);
    (at >= 0 ? stops[at + step] : (stops.find((stop) => stop.ariaCurrent) ?? stops[0]))?.focus();
  }
</script>

<!-- svelte-ignore a11y_no_static_element_interactions -->
<div class="list grow" {onkeydown}>
  {#if entries.length > 0}
    <VirtualList items={entries} {estimate} label="All sessions" stick="start">
      {#snippet children(entry)}
        {#if entry.type === "session"}
          <SessionLink session={entry.session} />
        {:else if entry.type === "heading"}
          <h2 class="heading truncate" title={entry.path}>{entry.name}</h2>
        {:else}
          <button
            class="heading"
            tabindex="-1"
            aria-expanded={showArchived}
            onclick={() => (showArchived = !showArchived)}
          >
            {showArchived ? "Hide" : "Show"} archived ({entry.count})
          </button>
        {/if}
      {/snippet}
    </VirtualList>
  {:else if sessionList.loaded}
    <p class="muted">No sessions yet. Those that you start are listed here, by project.</p>
  {/if}
</div>

<style>
  .list {
    display: flex;
    flex-direction: column;
    min-height: 0;
  }
  .heading {
    display: block;
    width: 100%;
    padding: 12px 18px 4px;
    color: var(--text-muted);
    font-size: 11px;
    font-weight: 600;
    letter-spacing: 0.04em;
    line-height: 18px;
    text-transform: uppercase;
  }
  button:hover {
    color: var(--text);
  }
  p {
    padding: 8px 18px;
  }
</style>

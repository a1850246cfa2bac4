<!-- @component One field for going to a session, running a command and searching all that was said. -->
<script lang="ts">
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import SearchIcon from "@lucide/svelte/icons/search";
  import { untrack } from "svelte";
  import type { SearchHit, SessionSummary } from "../api";
  import { navigate, sessionHref, shownSession } from "../app/route";
  import { drawer } from "../app/sidebar.svelte";
  import { ImeGuard } from "../composer/ime";
  import Dot from "../design/Dot.svelte";
  import Listbox, { optionId, stepped } from "../design/Listbox.svelte";
  import { goToHit } from "../find/find.svelte";
  import { modal } from "../design/modal";
  import { pathEnd } from "../format/paths";
  import HitRow from "../search/HitRow.svelte";
  import { fittest } from "../search/matching";
  import { Search } from "../search/search.svelte";
  import { sessionList } from "../sessions/list.svelte";
  import type { Command } from "./commands.svelte";
  import { spelled } from "./shortcuts";

  let { commands, onclose }: { commands: Command[]; onclose: () => void } = $props();

  type Entry =
    | { group: "Sessions"; session: SessionSummary }
    | { group: "Commands"; command: Command }
    | { group: "Messages"; hit: SearchHit | null };

  const MOST_SESSIONS = 6;
  const listId = $props.id();
  const search = new Search();
  const ime = new ImeGuard();
  // A list that changed with the sessions' activity would move under the user's hand.
  const sessions = $derived(sessionList.loaded ? untrack(() => sessionList.sessions) : []);
  let dialog: HTMLDialogElement;
  let query = $state("");
  let active = $state(0);

  const named = $derived(
    query.trim()
      ? fittest(sessions, query, ({ title, project, cwd }) => `${title} ${pathEnd(project ?? cwd)}`)
      : sessions.filter(({ id, archived }) => !archived && id !== shownSession()),
  );
  const entries: Entry[] = $derived([
    ...named.slice(0, MOST_SESSIONS).map((session) => ({ group: "Sessions" as const, session })),
    ...fittest(commands, query, ({ label }) => label).map((command) => ({ group: "Commands" as const, command })),
    ...[...search.hits, ...(search.next === null || search.hits.length === 0 ? [] : [null])].map((hit) => ({
      group: "Messages" as const,
      hit,
    })),
  ]);
  const note = $derived(
    search.problem?.message ??
      (entries.length > 0 ? "" : search.busy ? "Searching…" : "Nothing matches. Try fewer or shorter words."),
  );

  /** Gives the focus back at once, so that a choice can take it. */
  function close() {
    dialog.close();
    onclose();
  }

  function choose(entry: Entry) {
    if (entry.group === "Messages" && !entry.hit) return search.more();
    close();
    drawer.open = false;
    if (entry.group === "Sessions") navigate(sessionHref(entry.session.id));
    else if (entry.group === "Commands") entry.command.select();
    else if (entry.hit) goToHit(entry.hit);
  }

  async function onkeydown(event: KeyboardEvent) {
    if (ime.takes(event)) return;
    const next = stepped(event, active, entries.length);
    if (next === null && event.key !== "Enter") return;
    event.preventDefault();
    if (next !== null) return void (active = next);
    if ((entries[active]?.group ?? "Messages") === "Messages") await search.settled;
    if (entries[active]) choose(entries[active]!);
  }
</script>

<dialog
  bind:this={dialog}
  aria-label="Search and commands"
  onclick={({ target }) => target === dialog && close()}
  {@attach modal(close)}
>
  <label class="line muted">
    <SearchIcon size={16} aria-hidden="true" />
    <input
      bind:value={query}
      class="grow"
      role="combobox"
      aria-label="Search"
      aria-expanded={entries.length > 0}
      aria-controls={listId}
      aria-activedescendant={entries[active] && optionId(listId, active)}
      placeholder="Search sessions, messages and commands"
      spellcheck="false"
      oninput={() => {
        active = 0;
        search.follow(query);
      }}
      oncompositionend={(event) => ime.compositionEnded(event)}
      {onkeydown}
    />
  </label>
  <div class="results">
    <Listbox id={listId} label="Results" items={entries} {active} group={({ group }) => group} onchoose={choose}>
      {#snippet children(entry)}
        {#if entry.group === "Sessions"}
          {const { title, project, cwd, activity, archived } = $derived(entry.session)}
          <span class="icon"><Dot {activity} /></span>
          <span class="truncate grow">{title}</span>
          <span class="muted small truncate">{pathEnd(project ?? cwd)}{archived ? " · archived" : ""}</span>
        {:else if entry.group === "Commands"}
          {const Icon = $derived(entry.command.icon ?? ChevronRight)}
          <span class="icon muted"><Icon size={14} aria-hidden="true" /></span>
          <span class="truncate grow">{entry.command.label}</span>
          {#if entry.command.keys}<kbd>{spelled(entry.command.keys)}</kbd>{/if}
        {:else if entry.hit}
          <HitRow hit={entry.hit} />
        {:else}
          <span class="muted">Show older matches</span>
        {/if}
      {/snippet}
    </Listbox>
    <p class="muted" role="status">{note}</p>
  </div>
</dialog>

<style>
  dialog {
    width: 620px;
    max-width: calc(100vw - 24px);
    margin-top: min(14vh, 120px);
    padding: 0;
    overflow: hidden;
    border: 1px solid var(--border-strong);
    border-radius: 12px;
    background: var(--bg-field);
    color: var(--text);
    box-shadow: var(--shadow);
  }
  dialog::backdrop {
    background: #0007;
  }
  label {
    padding-left: 16px;
    border-bottom: 1px solid var(--border);
  }
  input {
    padding: 13px 16px 13px 2px;
    border: 0;
    outline: 0;
    color: var(--text);
    font-size: 14px;
  }
  .results {
    display: flex;
    flex-direction: column;
    max-height: min(480px, 66vh);
    padding: 0 6px 6px;
  }
  .icon {
    display: grid;
    flex: none;
    place-items: center;
    width: 14px;
  }
  [role="status"]:not(:empty) {
    padding: 16px 10px 10px;
  }
</style>

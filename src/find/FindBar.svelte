<script lang="ts">
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import ChevronUp from "@lucide/svelte/icons/chevron-up";
  import X from "@lucide/svelte/icons/x";
  import { onMount, untrack } from "svelte";
  import type { FoundText, RowId } from "../api";
  import { ImeGuard } from "../composer/ime";
  import Button from "../design/Button.svelte";
  import { report } from "../design/toasts.svelte";
  import ExcerptLine from "../search/ExcerptLine.svelte";
  import type { Transcript } from "../transcript/transcript.svelte";
  import { Find } from "./find.svelte";
  import { Highlighter } from "./highlighter";

  let { transcript, region, onclose }: { transcript: Transcript; region: Element; onclose: () => void } = $props();

  const REFRESH_MS = 700;
  const find = untrack(() => new Find(transcript));
  const highlighter = untrack(() => new Highlighter(transcript, region));
  const ime = new ImeGuard();
  let input: HTMLInputElement;
  let text = $state("");
  /** The current match, if its row does not show it: it is in a link's address, say. */
  let hidden = $state.raw<FoundText | null>(null);
  let refreshTimer: ReturnType<typeof setTimeout> | undefined;
  let closed = false;

  const count = $derived(`${find.at + 1} of ${find.matches.length.toLocaleString()}${find.more ? "+" : ""}`);

  /** Takes the focus, and looks for `wanted` if it is given. */
  export function start(wanted: string, row: RowId | null) {
    if (wanted) {
      input.value = text = wanted;
      look(row).catch(report);
    }
    input.focus();
    input.select();
  }

  async function look(row: RowId | null) {
    if (await find.look(text, row)) await show();
  }

  async function step(by: 1 | -1) {
    await find.settled;
    find.step(by);
    await show();
  }

  async function show() {
    if (closed) return;
    const { current, at, text: shown } = find;
    hidden = null;
    highlighter.mark(shown, find.matches);
    if (current && !(await highlighter.reveal(current)) && find.at === at && find.text === shown) hidden = current;
  }

  function onkeydown(event: KeyboardEvent) {
    if (ime.takes(event)) return event.stopPropagation();
    if (event.key === "Enter") step(event.shiftKey ? -1 : 1).catch(report);
  }

  $effect(() => highlighter.mark(find.text, find.matches));

  /** One read is out at a time. What the transcript gains meanwhile may not be in its answer, and gets another. */
  function refreshSoon() {
    refreshTimer ??= setTimeout(async () => {
      const { items } = transcript;
      await find.refresh().catch(console.warn);
      refreshTimer = undefined;
      if (!closed && transcript.items !== items) refreshSoon();
    }, REFRESH_MS);
  }

  $effect(() => {
    void transcript.items;
    refreshSoon();
  });

  onMount(() => {
    const observer = new MutationObserver(() => highlighter.paint());
    observer.observe(region, { subtree: true, childList: true, characterData: true });
    return () => {
      closed = true;
      observer.disconnect();
      clearTimeout(refreshTimer);
      highlighter.clear();
    };
  });
</script>

<div class="find" role="search" aria-label="Find">
  <div class="line">
    <input
      bind:this={input}
      bind:value={text}
      class="grow"
      aria-label="Find in the transcript"
      placeholder="Find"
      spellcheck="false"
      oninput={() => look(null).catch(report)}
      oncompositionend={(event) => ime.compositionEnded(event)}
      {onkeydown}
    />
    <span class="muted small" role="status">{find.current ? count : find.text.trim() ? "No matches" : ""}</span>
    {#each [{ by: -1, icon: ChevronUp, label: "Previous match" }, { by: 1, icon: ChevronDown, label: "Next match" }] as const as { by, icon, label } (by)}
      <Button variant="quiet" {icon} {label} disabled={!find.current} onclick={() => step(by).catch(report)} />
    {/each}
    <Button variant="quiet" icon={X} label="Close Find" onclick={onclose} />
  </div>
  {#if hidden}<div class="excerpt small"><ExcerptLine excerpt={hidden.excerpt} /></div>{/if}
</div>

<style>
  .find {
    flex: none;
    padding: 6px max(var(--gutter), (100% - var(--column)) / 2);
    border-bottom: 1px solid var(--border);
    background: var(--bg-card);
  }
  .line {
    gap: 2px;
  }
  input {
    margin-right: 8px;
    padding: 3px 8px;
  }
  [role="status"] {
    min-width: 76px;
    padding-right: 6px;
    text-align: end;
  }
  .excerpt {
    padding: 4px 8px;
  }
  :global(::highlight(match)) {
    background-color: var(--match);
    color: var(--text);
  }
  :global(::highlight(current-match)) {
    background-color: #f5b942;
    color: #1c1f26;
  }
</style>

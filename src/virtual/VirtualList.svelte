<!--
@component Draws only the items near the screen, and keeps what the reader sees still while items come, go and change
size. It does the anchoring itself, since WebKit has no `overflow-anchor`.
-->
<script lang="ts" module>
  export interface View<T> {
    /** The first item on screen, and the last. */
    first: T | undefined;
    last: T | undefined;
    /** The pixels out of sight on each side. */
    above: number;
    below: number;
    following: boolean;
    /** The items on screen and within this many pixels of it. */
    within: (pixels: number) => T[];
  }
</script>

<script lang="ts" generics="T extends { key: string }">
  import { untrack, type Snippet } from "svelte";
  import { Layout, type Place } from "./layout";

  interface Props {
    items: readonly T[];
    estimate: (item: T) => number;
    label: string;
    role?: "region" | "group";
    /** The edge that the view stays at once the reader is there. */
    stick?: "start" | "end" | null;
    /** Space before the first item and after the last. */
    inset?: number;
    onview?: (view: View<T>) => void;
    children: Snippet<[T]>;
  }

  let { items, estimate, label, role = "group", stick = null, inset = 0, onview, children }: Props = $props();

  const OVERSCAN = 600;
  const AT_EDGE = 4;

  // eslint-disable-next-line svelte/prefer-svelte-reactivity -- `measurements` reports a whole pass at once
  const heights = new Map<string, number>();
  let measurements = $state(0);
  let viewHeight = $state(0);
  let place = $state.raw<Place>(untrack(() => stick) ?? "start");
  let scroller: HTMLElement;
  let content: HTMLElement;
  /** What was on screen last. A scroll position that differs from it is the reader's doing. */
  let shown = { layout: new Layout([], () => 0), scrollTop: 0, stick: untrack(() => stick) };

  const keys = $derived(items.map((item) => item.key));
  const layout = $derived.by(() => {
    void measurements;
    const all = items;
    return new Layout(keys, (index) => heights.get(all[index]!.key) ?? estimate(all[index]!), inset);
  });
  const range = $derived.by(() => {
    const top = layout.scrollTopFor(layout.carry(place, shown.layout), viewHeight);
    const end = Math.min(items.length, layout.indexAt(top + viewHeight + OVERSCAN) + 1);
    return { start: layout.indexAt(top - OVERSCAN), end };
  });

  /** Puts an item's top `offset` pixels below the top of the view, or goes to an edge. */
  export function goTo(target: Place) {
    shown.scrollTop = scroller.scrollTop;
    place = target;
  }

  export function focus() {
    scroller.focus();
  }

  function noticeScroll() {
    const { scrollTop, scrollHeight, clientHeight } = scroller;
    const moved = scrollTop - shown.scrollTop;
    // The view may have grown just before new items came, so the end that it was pushed up from is the earlier one.
    const end = Math.min(scrollHeight, shown.layout.height) - clientHeight;
    const pushedUpByShrinking = moved < 0 && scrollTop >= end - 1;
    if (Math.abs(moved) < 0.5 || pushedUpByShrinking) return;
    // The foot of what was loaded is not the end, even if the last page has come since the reader got there.
    const sawEnd = stick === "end" && shown.stick === "end";
    if (sawEnd && moved > 0 && scrollTop >= shown.layout.height - clientHeight - AT_EDGE) place = "end";
    else if (stick === "start" && scrollTop < 1) place = "start";
    else place = shown.layout.placeAt(scrollTop, clientHeight);
  }

  function measure() {
    let changed = false;
    for (const element of content.children) {
      const key = element.getAttribute("data-key") ?? "";
      const { height } = element.getBoundingClientRect();
      if (Math.abs(height - (heights.get(key) ?? -1)) < 0.1) continue;
      heights.set(key, height);
      changed = true;
    }
    if (heights.size > 2 * items.length + 1000) {
      const kept = new Set(keys);
      for (const key of heights.keys()) if (!kept.has(key)) heights.delete(key);
    }
    if (changed) measurements++;
  }

  function settle() {
    if (!scroller?.offsetParent) return;
    noticeScroll();
    measure();
    viewHeight = scroller.clientHeight;
    place = layout.carry(place, shown.layout);
    const top = layout.scrollTopFor(place, viewHeight);
    const below = layout.height - viewHeight - top;
    if (stick === "end" && below < 0.5) place = "end";
    else if (typeof place === "string" && place !== stick) place = layout.placeAt(top, viewHeight);
    // Writing the position cuts a smooth scroll short, so it is written only when it is wrong.
    if (Math.abs(scroller.scrollTop - top) >= 0.5) scroller.scrollTop = Math.round(top);
    shown = { layout, scrollTop: scroller.scrollTop, stick };
    const [first, last] = [items[layout.indexAt(top)], items[layout.indexAt(top + viewHeight)]];
    const within = (pixels: number) =>
      items.slice(layout.indexAt(top - pixels), layout.indexAt(top + viewHeight + pixels) + 1);
    onview?.({ first, last, above: top, below, following: place === "end", within });
  }

  /** The browser would glide there, and stop short when a height is corrected. A region pages, so its owner does this. */
  function onkeydown(event: KeyboardEvent) {
    const edge = ({ Home: "start", End: "end" } as const)[event.key];
    if (!edge || role === "region" || event.target !== scroller) return;
    event.preventDefault();
    goTo(edge);
  }

  /** What the reader opens or closes stays under the pointer, also at the end of a list that is being followed. */
  function holdToggled({ target }: MouseEvent, key: string) {
    if (!(target instanceof Element) || !target.closest("[aria-expanded]")) return;
    place = { key, offset: shown.layout.top(shown.layout.keys.indexOf(key)) - shown.scrollTop };
  }

  $effect(() => {
    void [range, stick];
    untrack(settle);
  });

  $effect(() => {
    const observer = new ResizeObserver(settle);
    observer.observe(scroller);
    observer.observe(content);
    return () => observer.disconnect();
  });
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div class="scroller" bind:this={scroller} {role} aria-label={label} tabindex="0" onscroll={settle} {onkeydown}>
  <div
    bind:this={content}
    style:padding-top="{layout.top(range.start)}px"
    style:padding-bottom="{layout.height - layout.top(range.end)}px"
  >
    {#each items.slice(range.start, range.end) as item (item.key)}
      <!-- svelte-ignore a11y_click_events_have_key_events, a11y_no_static_element_interactions -->
      <div class="item" data-key={item.key} onclick={(event) => holdToggled(event, item.key)}>
        {@render children(item)}
      </div>
    {/each}
  </div>
  <div class="extent" style:height="{Math.floor(layout.height)}px"></div>
</div>

<style>
  .scroller {
    position: relative;
    flex: 1 1 auto;
    min-height: 0;
    overflow: hidden auto;
    overflow-anchor: none;
    outline-offset: -2px;
  }
  .item {
    display: flow-root;
  }
  /* WebKit may lay the list out between taking items away and adding others. Without this it would then scroll up. */
  .extent {
    position: absolute;
    top: 0;
    width: 1px;
    pointer-events: none;
  }
</style>

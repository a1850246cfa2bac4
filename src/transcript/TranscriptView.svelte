<script lang="ts">
  import ArrowDown from "@lucide/svelte/icons/arrow-down";
  import Button from "../design/Button.svelte";
  import Callout from "../design/Callout.svelte";
  import Empty from "../design/Empty.svelte";
  import Finder from "../find/Finder.svelte";
  import VirtualList from "../virtual/VirtualList.svelte";
  import { estimateHeight, type Item } from "./items";
  import ItemView from "./ItemView.svelte";
  import type { Transcript } from "./transcript.svelte";

  let { transcript, label }: { transcript: Transcript; label: string } = $props();
  let list: VirtualList<Item>;
  let region = $state<HTMLElement | null>(null);

  $effect(() => {
    transcript.goTo = (place) => list?.goTo(place);
  });

  function jumpToEnd() {
    transcript.jumpToEnd();
    list.focus();
  }

  function onkeydown(event: KeyboardEvent) {
    if (!(event.target instanceof Element) || event.target.getAttribute("role") !== "region") return;
    if (event.key === "End") transcript.jumpToEnd();
    else if (event.key === "Home") transcript.jumpTo(0);
    else return;
    event.preventDefault();
  }
</script>

<!-- svelte-ignore a11y_no_static_element_interactions -->
<div class="transcript" {onkeydown} {@attach (view) => void (region = view.querySelector("[role=region]"))}>
  {#if region}<Finder {transcript} {region} />{/if}
  <VirtualList
    bind:this={list}
    items={transcript.items}
    estimate={estimateHeight}
    {label}
    role="region"
    stick={transcript.reachesEnd ? "end" : null}
    inset={16}
    onview={(view) => transcript.see(view)}
  >
    {#snippet children(item)}<ItemView {item} {transcript} />{/snippet}
  </VirtualList>
  {#if transcript.items.length === 0}
    <div class="cover">
      {#if transcript.problem}<Empty title="This transcript cannot be read" text={transcript.problem.message} />
      {:else if transcript.loaded}<Empty title="Nothing here yet" text="Messages appear as they arrive." />{/if}
    </div>
  {/if}
  {#if transcript.pageProblem}
    <div class="floating">
      <Callout message={transcript.pageProblem.message}>
        <div><Button onclick={() => transcript.retry()}>Try again</Button></div>
      </Callout>
    </div>
  {:else if !transcript.following}
    <div class="floating"><Button icon={ArrowDown} onclick={jumpToEnd}>Jump to latest</Button></div>
  {/if}
</div>

<style>
  .transcript {
    position: absolute;
    inset: 0;
    display: flex;
    flex-direction: column;
  }
  .transcript > :global([role="region"]) {
    --gutter: 10px;
    scrollbar-gutter: stable both-edges;
  }
  .transcript::after {
    content: "";
    position: absolute;
    inset: auto 12px 0;
    height: 12px;
    background: linear-gradient(transparent, var(--bg) 80%);
    pointer-events: none;
  }
  .cover {
    position: absolute;
    inset: 0;
    display: flex;
    pointer-events: none;
  }
  .floating {
    position: absolute;
    z-index: 1;
    bottom: 12px;
    align-self: center;
    border-radius: var(--radius);
    background: var(--bg-field);
    box-shadow: var(--shadow);
  }
  @media (max-width: 720px) {
    .transcript > :global([role="region"]) {
      --gutter: inherit;
      scrollbar-gutter: auto;
    }
  }
</style>

<!-- @component A box of any number of lines, which scrolls once it is `--lines-height` tall. -->
<script lang="ts" generics="T">
  import type { Snippet } from "svelte";
  import { lineBoxes } from "../find/boxes";
  import VirtualList from "./VirtualList.svelte";

  interface Props {
    lines: readonly T[];
    label: string;
    follow?: boolean;
    /** A line’s text, for Find. */
    textOf?: (line: T) => string;
    /** Draws a run of lines. */
    children: Snippet<[T[]]>;
  }

  let { lines, label, follow = false, textOf, children: draw }: Props = $props();

  const RUN = 20;
  const LINE_HEIGHT = 19;
  const runs = $derived(
    Array.from({ length: Math.ceil(lines.length / RUN) }, (_, run) => ({ key: String(run), start: run * RUN })),
  );
  const estimate = ({ start }: { start: number }) => Math.min(RUN, lines.length - start) * LINE_HEIGHT;
  let list: VirtualList<(typeof runs)[number]>;

  function offerToFind(box: Element) {
    if (!textOf) return;
    lineBoxes.set(box, {
      runs: () =>
        runs.map(({ start }) =>
          lines
            .slice(start, start + RUN)
            .map(textOf)
            .join("\n"),
        ),
      show: (run) => list.goTo({ key: String(run), offset: 0 }),
    });
  }
</script>

<div class="lines mono" {@attach offerToFind}>
  <VirtualList bind:this={list} items={runs} {estimate} {label} stick={follow ? "end" : "start"} inset={8}>
    {#snippet children({ start })}{@render draw(lines.slice(start, start + RUN))}{/snippet}
  </VirtualList>
</div>

<style>
  .lines {
    display: flex;
    flex-direction: column;
    max-height: var(--lines-height, min(420px, 55vh));
  }
</style>

<!-- @component Lines of code: plain at once, and coloured when the worker has answered. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import { highlight, type Run } from "./highlight";

  interface Props {
    text: string;
    language: string;
    /** Draws the line with this index around its code. */
    line: Snippet<[number, Snippet]>;
  }

  let { text, language, line }: Props = $props();

  const source = $derived(text);
  const grammar = $derived(language);
  let coloured = $state.raw<Run[][]>([]);

  $effect(() => {
    if (grammar) return highlight({ text: source, language: grammar }, (lines) => (coloured = lines));
  });

  /** While code streams, the colours lag behind the text. They are used for as much of a line as they still match. */
  function runsOf(plain: string, runs: Run[] = []): Run[] {
    const known = runs.map((run) => run.text).join("");
    if (known === plain) return runs;
    return plain.startsWith(known) ? [...runs, { text: plain.slice(known.length) }] : [{ text: plain }];
  }
</script>

{#each source.split("\n") as plain, index (index)}
  {#snippet code()}
    {#each runsOf(plain, coloured[index]) as run, at (at)}<span style:color={run.color}>{run.text}</span>{/each}
  {/snippet}
  {@render line(index, code)}
{/each}

<!-- @component One file's diff, in one column or two. A line's number is the button that comments on it. -->
<script lang="ts">
  import Highlighted from "../code/Highlighted.svelte";
  import { parseHunks, SIGNS, type DiffLine } from "../code/hunks";
  import Lines from "../virtual/Lines.svelte";
  import type { Comments, Place } from "./comments.svelte";
  import { sideBySide, type DiffRow } from "./layout";
  import LineComment from "./LineComment.svelte";

  let { path, hunks, split, comments }: { path: string; hunks: string; split: boolean; comments: Comments } = $props();

  /** A minified file is one line that no page can lay out. */
  const LONGEST_LINE = 5000;
  const clip = (text: string) => (text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE)}…` : text);

  const lines = $derived(parseHunks(hunks).map((line) => ({ ...line, text: clip(line.text) })));
  const rows: DiffRow[] = $derived(split ? sideBySide(lines) : lines.map((line) => [line]));
  const language = $derived(path.split(/[./]/).at(-1) ?? "");

  /** A line that both versions have is commented on in the new one. */
  function placeOf(row: DiffRow, cell: DiffLine | null | undefined): Place | null {
    const line = cell?.kind === "same" ? row.at(-1) : cell;
    if (!line?.number) return null;
    return { path, line: line.number, removed: line.kind === "removed", code: line.text };
  }
</script>

<Lines lines={rows} label="Changes to {path}">
  {#snippet children(run)}
    <div class={["run", { split }]}>
      {#each split ? [0, 1] : [0] as column (column)}
        <Highlighted text={run.map((row) => row[column]?.text ?? "").join("\n")} {language}>
          {#snippet line(index, code)}
            {const row = $derived(run[index] ?? [])}
            {const cell = $derived(row[column])}
            {const place = $derived(placeOf(row, cell))}
            <div class="cell {cell?.kind ?? 'absent'}" style:grid-area="{2 * index + 1} / {column + 1}">
              {#if cell && place}
                <button
                  class="number"
                  aria-label="Comment on {place.removed ? 'removed ' : ''}line {place.line}"
                  title="Comment on this line"
                  onclick={() => comments.edit(place)}
                >
                  {cell.number}
                </button>
                <span class="sign">{SIGNS[cell.kind]}</span>
                <span class="verbatim">{@render code()}</span>
              {:else if cell}
                <span class="remark">{cell.text}</span>
              {/if}
            </div>
            {#if place && (cell?.kind !== "same" || column === row.length - 1)}
              <div style:grid-area="{2 * index + 2} / {column + 1}"><LineComment {comments} {place} /></div>
            {/if}
          {/snippet}
        </Highlighted>
      {/each}
    </div>
  {/snippet}
</Lines>

<style>
  .run {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
  }
  .split {
    grid-template-columns: repeat(2, minmax(0, 1fr));
    column-gap: 2px;
  }
  .cell {
    display: grid;
    grid-template-columns: minmax(40px, auto) 20px minmax(0, 1fr);
    align-items: start;
    min-height: 19px;
    padding-right: 8px;
  }
  .number,
  .sign,
  .remark {
    color: var(--text-muted);
    text-align: center;
    user-select: none;
  }
  .number {
    padding-right: 4px;
    border-radius: 3px;
    text-align: end;
  }
  .cell:hover .number {
    background: var(--accent);
    color: var(--on-accent);
  }
  .remark {
    grid-column: 3;
    text-align: start;
  }
  .added {
    background: var(--success-soft);
  }
  .removed {
    background: var(--danger-soft);
  }
  .absent {
    background: var(--bg-card);
  }
</style>

<script lang="ts">
  import CodeBlock from "../code/CodeBlock.svelte";
  import { fenceText } from "../markdown/pieces";
  import Prose from "../markdown/Prose.svelte";
  import type { Item } from "./items";
  import RowView from "./RowView.svelte";
  import type { Transcript } from "./transcript.svelte";

  let { item, transcript }: { item: Item; transcript: Transcript } = $props();

  const { row, markdown } = $derived(item);
  const piece = $derived(markdown?.pieces[markdown.index]);
</script>

<div class="column" data-row={row.id} data-type={row.body.type}>
  {#if item.leads && row.divider}<p class="divider muted small">{row.divider}</p>{/if}
  <div class={["row", { folded: transcript.isIndented(row), marked: transcript.marked === row.id }]}>
    {#if markdown && piece}
      <div
        class={[
          "piece",
          row.body.type,
          piece.type === "code" && { "joins-above": !piece.first, "joins-below": !piece.last },
        ]}
      >
        {#if piece.type === "prose"}
          <Prose text={piece.text} />
        {:else}
          <CodeBlock {...piece} whole={() => fenceText(markdown.pieces, markdown.index)} />
        {/if}
      </div>
    {:else}
      <RowView {row} {transcript} />
    {/if}
  </div>
</div>

<style>
  .row {
    display: flow-root;
  }
  .folded {
    margin-left: 6px;
    padding-left: 14px;
    border-left: 1px solid var(--border);
  }
  .marked {
    border-radius: 2px;
    animation: mark 1.6s ease-out;
  }
  @keyframes mark {
    from {
      background: var(--accent-soft);
    }
  }
  .piece {
    padding-block: 5px;
    font-size: 14px;
    line-height: 22px;
  }
  .thought {
    padding-left: 22px;
    color: var(--text-muted);
    font-size: 13px;
    line-height: 20px;
  }
  .joins-above {
    padding-top: 0;
  }
  .joins-below {
    padding-bottom: 0;
  }
  .divider {
    display: flex;
    align-items: center;
    gap: 10px;
    padding-block: 12px 4px;
    text-align: center;
    overflow-wrap: anywhere;
  }
  .divider::before,
  .divider::after {
    content: "";
    flex: 1 0 16px;
    border-top: 1px solid var(--border);
  }
</style>

<script lang="ts">
  import type { Row, RowBody } from "../api";
  import TurnChanges from "../changes/TurnChanges.svelte";
  import Callout from "../design/Callout.svelte";
  import CopyButton from "../design/CopyButton.svelte";
  import { money } from "../format/amounts";
  import { nowByMinute } from "../format/clock";
  import { duration, moment } from "../format/time";
  import type { Transcript } from "./transcript.svelte";

  interface Props {
    row: Row;
    footer: RowBody & { type: "footer" };
    transcript: Transcript;
  }

  let { row, footer, transcript }: Props = $props();

  const { outcome, durationMs, cost, reply } = $derived(footer);
  const facts = $derived([
    outcome === "stopped" ? row.text : durationMs >= 1000 && duration(durationMs),
    moment(row.createdAt, nowByMinute()),
    cost && cost.amount > 0 && money(cost),
  ]);
</script>

{#if outcome === "failed"}
  <div class="failure"><Callout message={row.text} detail={footer.problem?.detail} announce={false} /></div>
{/if}
<div class="footer line muted small">
  {#if footer.changes?.files}<TurnChanges turn={row.turn} changes={footer.changes} />{/if}
  <span>{facts.filter(Boolean).join(" · ")}</span>
  {#if reply !== null}<CopyButton label="Copy reply" text={() => transcript.textOf(reply)} />{/if}
</div>

<style>
  .failure {
    padding-block: 5px;
  }
  .footer {
    gap: 4px;
    min-height: 26px;
  }
</style>

<!-- @component The header's buttons for the two panels. -->
<script lang="ts">
  import type { ChangesOverview, NoteState } from "../api";
  import DiffStat from "../code/DiffStat.svelte";
  import Button from "../design/Button.svelte";
  import { getOpenSession } from "./review.svelte";

  let { overview, note }: { overview: ChangesOverview | null; note: NoteState | null } = $props();

  const { review } = getOpenSession();
</script>

<Button aria-pressed={review.pane === "changes"} onclick={() => review.toggle("changes")}>
  Changes
  {#if overview && overview.total.files > 0}
    <span class="total"><DiffStat added={overview.total.added} removed={overview.total.removed} /></span>
  {/if}
</Button>
<Button aria-pressed={review.pane === "note"} onclick={() => review.toggle("note")}>
  Note{#if note?.note && note.offer}<span class="total muted">outdated</span>{/if}
</Button>

<style>
  @media (max-width: 720px) {
    .total {
      display: none;
    }
  }
</style>

<!-- @component The header's buttons for the two panels. -->
<script lang="ts">
  import FileDiff from "@lucide/svelte/icons/file-diff";
  import NotebookText from "@lucide/svelte/icons/notebook-text";
  import type { ChangesOverview, NoteState } from "../api";
  import DiffStat from "../code/DiffStat.svelte";
  import Button from "../design/Button.svelte";
  import { offer } from "../palette/commands.svelte";
  import { getOpenSession, SESSION } from "./review.svelte";

  let { overview, note }: { overview: ChangesOverview | null; note: NoteState | null } = $props();

  const { review } = getOpenSession();

  offer(() => [
    { label: "Review changes", icon: FileDiff, select: () => review.show(SESSION) },
    { label: "Show the note", icon: NotebookText, select: () => (review.pane = "note") },
  ]);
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

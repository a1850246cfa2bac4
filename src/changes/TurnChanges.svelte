<!-- @component "N files changed", in a turn's footer. -->
<script lang="ts">
  import type { ChangeCount } from "../api";
  import DiffStat from "../code/DiffStat.svelte";
  import { getOpenSession } from "./review.svelte";
  import { counted } from "./wording";

  let { turn, changes }: { turn: number; changes: ChangeCount } = $props();

  const { review } = getOpenSession();
</script>

<button title="Review the changes of this turn" onclick={() => review.show({ type: "turn", number: turn })}>
  <span class="files">{counted(changes.files, "file")} changed</span>
  <DiffStat added={changes.added} removed={changes.removed} />
</button>
<span aria-hidden="true">·</span>

<style>
  button {
    flex: none;
    padding-block: 4px;
  }
  .files {
    margin-right: 2px;
    color: var(--text);
  }
  button:hover .files {
    text-decoration: underline;
  }
</style>

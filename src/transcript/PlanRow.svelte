<script lang="ts">
  import Circle from "@lucide/svelte/icons/circle";
  import CircleCheck from "@lucide/svelte/icons/circle-check";
  import CircleDot from "@lucide/svelte/icons/circle-dot";
  import CircleSlash from "@lucide/svelte/icons/circle-slash";
  import type { PlanEntry } from "../api";

  let { entries }: { entries: PlanEntry[] } = $props();

  const MARKS = {
    pending: { Icon: Circle, name: "To do" },
    in_progress: { Icon: CircleDot, name: "In progress" },
    completed: { Icon: CircleCheck, name: "Done" },
    cancelled: { Icon: CircleSlash, name: "Cancelled" },
  };
  const done = $derived(entries.filter((entry) => entry.status === "completed").length);
</script>

<div class="card" role="group" aria-label="Plan">
  <p class="muted small">Plan · {done} of {entries.length} done</p>
  <ul>
    {#each entries as { text, status }, index (index)}
      {const { Icon, name } = $derived(MARKS[status])}
      <li class={status}><Icon size={14} role="img" aria-label={name} /><span class="verbatim">{text}</span></li>
    {/each}
  </ul>
</div>

<style>
  .card {
    padding: 8px 12px;
  }
  li {
    display: flex;
    gap: 8px;
    padding-top: 4px;
    line-height: 20px;
  }
  li > :global(svg) {
    margin-top: 3px;
    color: var(--text-muted);
  }
  :is(.completed, .in_progress) > :global(svg) {
    color: var(--accent);
  }
  .completed,
  .cancelled {
    color: var(--text-muted);
  }
  .cancelled {
    text-decoration: line-through;
  }
</style>

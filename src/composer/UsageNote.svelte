<!-- @component Context, cost and the account's limits: the most pressing in a few words, and all of it on a click. -->
<script lang="ts">
  import type { Usage, UsageLimit } from "../api";
  import Button from "../design/Button.svelte";
  import Dialog from "../design/Dialog.svelte";
  import { money } from "../format/amounts";
  import { moment } from "../format/time";

  let { usage, limits }: { usage: Usage; limits: UsageLimit[] } = $props();

  const HIGH_PERCENT = 80;
  let open = $state(false);

  const { used, size, cost } = $derived(usage);
  const context = $derived(used !== null && size ? Math.round((100 * used) / size) : null);
  const pressing = $derived(
    limits.find((limit) => limit.exceeded) ?? limits.find((limit) => (limit.usedPercent ?? 0) >= HIGH_PERCENT),
  );
  const share = ({ exceeded, usedPercent }: UsageLimit) =>
    exceeded ? "reached" : usedPercent === null ? "not reached" : `${Math.round(usedPercent)}% used`;
  const summary = $derived(
    [
      pressing && `${pressing.label}: ${share(pressing)}`,
      context !== null && `${context}% of context`,
      cost && cost.amount > 0 && money(cost),
    ]
      .filter(Boolean)
      .join(" · "),
  );
</script>

{#snippet fact(name: string, value: string, percent: number | null = null)}
  <div>
    <p class="line"><span class="grow">{name}</span><span class="muted">{value}</span></p>
    {#if percent !== null}<progress aria-label={name} max="100" value={percent}></progress>{/if}
  </div>
{/snippet}

{#if summary || limits.length > 0}
  <Button variant="quiet" aria-haspopup="dialog" onclick={() => (open = true)}>
    <span class={{ high: pressing || (context ?? 0) >= HIGH_PERCENT }}>{summary || "Usage"}</span>
  </Button>
{/if}
{#if open}
  <Dialog title="Usage" onclose={() => (open = false)}>
    {#if used !== null}
      {@render fact("Context", `${used.toLocaleString()}${size ? ` of ${size.toLocaleString()}` : ""} tokens`, context)}
    {/if}
    {#each limits as limit, index (index)}
      {const resets = $derived(limit.resetsAt ? `, resets ${moment(limit.resetsAt, Date.now())}` : "")}
      {@render fact(limit.label, share(limit) + resets, limit.usedPercent)}
    {/each}
    {#if cost}{@render fact("Cost of this session", money(cost))}{/if}
  </Dialog>
{/if}

<style>
  .high {
    color: var(--warning);
  }
  progress {
    width: 100%;
    accent-color: var(--accent);
  }
</style>

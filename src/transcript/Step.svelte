<!-- @component One quiet line of the agent's work, which may open on its children. -->
<script lang="ts">
  import type { LucideIcon } from "@lucide/svelte";
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import type { Snippet } from "svelte";

  interface Props {
    icon?: LucideIcon;
    title: string;
    hint?: string | null;
    expanded?: boolean;
    ontoggle?: () => void;
    status?: Snippet;
    children?: Snippet;
  }

  let { icon: Icon, title, hint, expanded = false, ontoggle, status, children }: Props = $props();
  const shortTitle = $derived(title.slice(0, 500));
</script>

{#snippet words()}
  {#if Icon}<Icon size={14} aria-hidden="true" />{/if}
  <span class="title truncate" title={shortTitle}>{shortTitle}</span>
  {#if hint}<span class="hint truncate">{hint}</span>{/if}
{/snippet}

<div class="step line muted">
  {#if ontoggle}
    <button type="button" class="words line" aria-expanded={expanded} onclick={ontoggle}>
      {@render words()}
      <span class={["chevron", { first: !Icon }]}><ChevronRight size={14} aria-hidden="true" /></span>
    </button>
  {:else}
    <span class="words line">{@render words()}</span>
  {/if}
  {@render status?.()}
</div>
{#if expanded && children}<div class="detail stack">{@render children()}</div>{/if}

<style>
  .step {
    min-height: 28px;
  }
  .words {
    min-width: 0;
    min-height: 24px;
    border-radius: 4px;
  }
  button:hover {
    color: var(--text);
  }
  .title {
    flex-shrink: 0.01;
    max-width: 100%;
  }
  .title:not(:has(+ .hint)) {
    flex-shrink: 1;
  }
  .hint {
    font-style: italic;
  }
  .chevron {
    display: flex;
    margin-left: -4px;
  }
  .first {
    order: -1;
    margin: 0 -3px 0 0;
  }
  [aria-expanded="true"] .chevron {
    rotate: 90deg;
  }
  .detail {
    gap: 6px;
    padding: 2px 0 8px 22px;
  }
</style>

<!-- @component A message with a level: an error with its detail, a warning, a notice. Its children are the next steps. -->
<script lang="ts">
  import CircleAlert from "@lucide/svelte/icons/circle-alert";
  import Info from "@lucide/svelte/icons/info";
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import type { Snippet } from "svelte";
  import type { Level } from "../api";
  import Link from "./Link.svelte";

  interface Props {
    message: string;
    detail?: string | null;
    level?: Level;
    /** Off for one that is part of the history, and so no news. */
    announce?: boolean;
    children?: Snippet;
  }

  let { message, detail, level = "error", announce = true, children }: Props = $props();
  const Icon = $derived({ info: Info, warning: TriangleAlert, error: CircleAlert }[level]);
  /** Every second one is a command or a name, which the host puts in backticks for the terminal's sake. */
  const parts = $derived(message.split(/`([^`\n]+)`/));
</script>

<div class="callout {level}" role={announce ? "alert" : undefined}>
  <Icon size={15} aria-hidden="true" />
  <div class="stack grow">
    <p class="verbatim">
      {#each parts as part, index (index)}{#if index % 2}<code>{part}</code>{:else}{part}{/if}{/each}
    </p>
    {#if detail && /^https:\/\/\S+$/.test(detail)}
      <p class="verbatim"><Link href={detail}>{detail}</Link></p>
    {:else if detail}
      <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
      <pre class="verbatim" tabindex="0">{detail}</pre>
    {/if}
    {@render children?.()}
  </div>
</div>

<style>
  .callout {
    display: flex;
    gap: 9px;
    padding: 9px 12px;
    border-radius: var(--radius-card);
    background: var(--bg-raised);
    color: var(--text-muted);
    font-size: 13px;
    line-height: 20px;
  }
  .callout > :global(svg) {
    margin-top: 2px;
  }
  .warning {
    background: var(--warning-soft);
    color: var(--warning);
  }
  .error {
    background: var(--danger-soft);
    color: var(--danger);
  }
  .stack {
    gap: 8px;
    color: var(--text);
  }
  code {
    padding-inline: 3px;
    border-radius: 4px;
    background: var(--bg);
  }
  pre {
    max-height: 150px;
    padding: 6px 10px;
    overflow: auto;
    border-radius: var(--radius);
    background: var(--bg);
  }
</style>

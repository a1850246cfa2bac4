<script lang="ts">
  import type { OutputLine, Span } from "../api";
  import { cssColor, gapLabel } from "./lines";

  let { lines, wrap = false }: { lines: OutputLine[]; wrap?: boolean } = $props();

  // The theme's colours are made to be read as text, so as a background they are only a tint.
  const tint = ({ background }: Span) =>
    background === undefined ? undefined : `color-mix(in srgb, ${cssColor(background)} 22%, transparent)`;
</script>

{#each lines as line, index (index)}
  {#if line.omitted}<div class="gap">{gapLabel(line.omitted)}</div>{/if}
  <div class={["row", wrap ? "verbatim" : "unbroken"]}>
    {#each line.spans as span, at (at)}
      <span
        class={{ bold: span.bold, dim: span.dim, italic: span.italic, underline: span.underline }}
        style:color={cssColor(span.color)}
        style:background={tint(span)}
      >
        {span.text}
      </span>
    {/each}
  </div>
{/each}

<style>
  .row {
    min-height: 19px;
    padding-inline: 12px;
  }
  .unbroken {
    white-space: pre;
  }
  .gap {
    margin-block: 4px;
    padding-inline: 12px;
    background: var(--warning-soft);
    color: var(--warning);
    font-family: var(--font);
  }
  .bold {
    font-weight: 700;
  }
  .dim {
    color: var(--text-muted);
  }
  .italic {
    font-style: italic;
  }
  .underline {
    text-decoration: underline;
  }
</style>

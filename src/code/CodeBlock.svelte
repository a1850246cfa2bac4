<!-- @component A fence, or one part of a long one: the parts join up into one box. -->
<script lang="ts">
  import CopyButton from "../design/CopyButton.svelte";
  import Highlighted from "./Highlighted.svelte";

  interface Props {
    text: string;
    language: string;
    first?: boolean;
    last?: boolean;
    /** The text of all the parts. */
    whole?: () => string;
  }

  let { text, language, first = true, last = true, whole = () => text }: Props = $props();
</script>

<div class={["code", { first, last }]}>
  {#if first}
    <div class="head line">
      <span class="muted small truncate grow">{language || "text"}</span>
      <CopyButton label="Copy code" text={whole} />
    </div>
  {/if}
  <div class="mono verbatim">
    <Highlighted text={text.replace(/\r?\n$/, "")} {language}>
      {#snippet line(_, code)}<div class="row">{@render code()}</div>{/snippet}
    </Highlighted>
  </div>
</div>

<style>
  .code {
    padding-inline: 12px;
    border: solid var(--border);
    border-width: 0 1px;
    background: var(--bg-card);
  }
  .first {
    border-top-width: 1px;
    border-top-left-radius: var(--radius-card);
    border-top-right-radius: var(--radius-card);
  }
  .last {
    padding-bottom: 10px;
    border-bottom-width: 1px;
    border-bottom-left-radius: var(--radius-card);
    border-bottom-right-radius: var(--radius-card);
  }
  .head {
    height: 32px;
    margin-right: -8px;
    user-select: none;
  }
  .row {
    min-height: 19px;
  }
</style>

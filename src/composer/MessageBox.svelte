<!-- @component The box in which a message is written. It grows with its text. Its children are the row of controls. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import type { HTMLTextareaAttributes } from "svelte/elements";
  import { ImeGuard } from "./ime";

  interface Props extends HTMLTextareaAttributes {
    textarea?: HTMLTextAreaElement;
    text: string;
    label?: string;
    /** Enter, with or without Ctrl or Alt. Shift+Enter is a new line. */
    onenter: (event: KeyboardEvent) => void;
    /** Sees the user's own keys first, and takes one by preventing its default. */
    onkeydown?: (event: KeyboardEvent) => void;
    above?: Snippet;
    children: Snippet;
  }

  let {
    textarea = $bindable(),
    text = $bindable(),
    label = "Message",
    rows = 1,
    onenter,
    onkeydown,
    above,
    children,
    ...rest
  }: Props = $props();

  const ime = new ImeGuard();

  /** An on-screen keyboard has no Shift+Enter, and would cover the transcript if it came unasked. */
  const byTouch = matchMedia("(pointer: coarse)").matches;

  function handleKey(event: KeyboardEvent) {
    if (ime.takes(event)) {
      event.stopPropagation();
      if (event.key === "Enter" && !event.isComposing) event.preventDefault();
      return;
    }
    onkeydown?.(event);
    if (event.defaultPrevented || event.key !== "Enter" || event.shiftKey) return;
    if (byTouch && !event.ctrlKey && !event.metaKey && !event.altKey) return;
    event.preventDefault();
    onenter(event);
  }

  $effect(() => {
    if (!byTouch) textarea?.focus();
  });
</script>

<div class="box">
  {@render above?.()}
  <div class="text">
    <!-- An unseen copy gives the box its height. The start of the text is enough to reach the greatest. -->
    <div class="copy verbatim" aria-hidden="true" data-text={text.slice(0, 4000)}></div>
    <textarea
      bind:this={textarea}
      bind:value={text}
      aria-label={label}
      {...rest}
      {rows}
      onkeydown={handleKey}
      oncompositionend={(event) => ime.compositionEnded(event)}></textarea>
  </div>
  <div class="controls line wrap">{@render children()}</div>
</div>

<style>
  .box {
    flex: none;
    border: 1px solid var(--border-strong);
    border-radius: 12px;
    background: var(--bg-field);
  }
  .box:has(textarea:focus) {
    border-color: color-mix(in srgb, var(--accent) 70%, var(--border-strong));
  }
  .text {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
  }
  textarea,
  .copy {
    grid-area: 1 / 1;
    max-height: 30vh;
    padding: 12px 14px 6px;
    font-size: 14px;
    line-height: 22px;
  }
  .copy {
    overflow: hidden;
    visibility: hidden;
  }
  .copy::after {
    content: attr(data-text) " ";
  }
  textarea {
    border: 0;
    outline: 0;
    background: none;
    resize: none;
  }
  .controls {
    gap: 6px;
    padding: 6px 10px 10px;
  }
  textarea::placeholder {
    overflow: hidden;
    font-size: 14px;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
</style>

<!-- @component A panel beside the chat. Esc closes it, rather than stopping the reply. -->
<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import type { Snippet } from "svelte";
  import Button from "../design/Button.svelte";
  import { getOpenSession } from "./review.svelte";

  let {
    label,
    wide = false,
    head,
    children,
  }: { label: string; wide?: boolean; head: Snippet; children: Snippet } = $props();

  const { review } = getOpenSession();
  const close = () => (review.pane = null);

  function onkeydown(event: KeyboardEvent) {
    if (event.key !== "Escape" || event.defaultPrevented || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    close();
  }

  function takeFocus(pane: HTMLElement) {
    const opener = document.activeElement;
    pane.focus();
    return () => {
      if (opener instanceof HTMLElement)
        queueMicrotask(() => document.activeElement === document.body && opener.focus());
    };
  }
</script>

<!-- A button that has gone, or is disabled while it works, leaves the focus nowhere. -->
<svelte:document onkeydown={(event) => event.target === document.body && onkeydown(event)} />

<!-- What the user did in a terminal or an editor shows when they come back. -->
<svelte:window onfocus={() => review.refresh()} />

<!-- svelte-ignore a11y_no_noninteractive_element_interactions -->
<section class={["pane", { wide }]} aria-label={label} tabindex="-1" {onkeydown} {@attach takeFocus}>
  <div class="bar">
    {@render head()}
    <Button variant="quiet" icon={X} label="Close {label.toLowerCase()}" onclick={close} />
  </div>
  {@render children()}
</section>

<style>
  .pane {
    display: flex;
    flex: none;
    flex-direction: column;
    width: min(420px, 45%);
    min-height: 0;
    border-left: 1px solid var(--border);
    outline: 0;
    background: var(--bg);
  }
  .wide {
    width: 58%;
  }
  .bar {
    flex: none;
    min-height: 44px;
    padding-inline: 14px 8px;
    border-bottom: 1px solid var(--border);
  }
  @media (max-width: 1000px) {
    .pane {
      width: 100%;
      border-left: 0;
    }
  }
</style>

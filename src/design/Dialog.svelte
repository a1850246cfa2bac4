<!-- @component A modal dialog, open for as long as it is mounted. -->
<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import type { Snippet } from "svelte";
  import Button from "./Button.svelte";
  import { modal } from "./modal";

  interface Props {
    title: string;
    wide?: boolean;
    onclose: () => void;
    children: Snippet;
    actions?: Snippet;
  }

  let { title, wide = false, onclose, children, actions }: Props = $props();
  const id = $props.id();

  function giveFocusBack() {
    const opener = document.activeElement;
    return () => {
      if (opener instanceof HTMLElement) queueMicrotask(() => opener.focus());
    };
  }
</script>

<dialog class={{ wide }} aria-labelledby={id} {@attach giveFocusBack} {@attach modal(() => onclose())}>
  <h2 {id} class="truncate">{title}</h2>
  <div class="body stack">{@render children()}</div>
  {#if actions}<div class="actions line wrap">{@render actions()}</div>{/if}
  <div class="close"><Button variant="quiet" icon={X} label="Close" onclick={onclose} /></div>
</dialog>

<style>
  dialog {
    width: 460px;
    max-width: calc(100vw - 24px);
    max-height: calc(100vh - 48px);
    padding: 0;
    border: 1px solid var(--border-strong);
    border-radius: 12px;
    background: var(--bg);
    color: var(--text);
    font: 13px/1.5 var(--font);
    box-shadow: var(--shadow);
  }
  dialog[open] {
    display: flex;
    flex-direction: column;
  }
  .wide {
    width: 960px;
  }
  dialog::backdrop {
    background: #0007;
  }
  h2 {
    flex: none;
    padding: 16px 48px 8px 18px;
    font-size: 14px;
  }
  .body {
    padding: 4px 18px 18px;
    overflow: auto;
    overflow-wrap: anywhere;
  }
  .actions {
    justify-content: flex-end;
    padding: 0 18px 16px;
  }
  .close {
    position: absolute;
    top: 13px;
    right: 12px;
  }
</style>

<script lang="ts" module>
  import type { LucideIcon } from "@lucide/svelte";

  export interface MenuItem {
    label: string;
    description?: string | null;
    icon?: LucideIcon;
    /** Set on every item of a menu that picks one of several. */
    checked?: boolean;
    danger?: boolean;
    select: () => void;
  }
</script>

<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import type { Snippet } from "svelte";
  import Button, { type Variant } from "./Button.svelte";

  interface Props {
    label: string;
    items: MenuItem[];
    icon?: LucideIcon;
    variant?: Variant;
    /** The button's content. */
    children?: Snippet;
  }

  let { label, items, icon, variant, children }: Props = $props();
  const id = $props.id();
  const MARGIN = 6;
  let menu: HTMLElement;
  let open = $state(false);

  const entries = () => [...menu.querySelectorAll("button")];

  /** Items come and go while the menu is open, and the one with the focus or under a press must not turn into another. */
  const keyOf = ({ label }: MenuItem, index: number) =>
    items.findIndex((item) => item.label === label) === index ? label : index;

  /** Under the button if there is room, else above it, and always inside the window. */
  function place() {
    const button = menu.previousElementSibling?.getBoundingClientRect();
    if (!button) return;
    const { offsetWidth: width, offsetHeight: height } = menu;
    const fitsBelow = button.bottom + height + 2 * MARGIN <= innerHeight;
    const left = button.left + width + MARGIN <= innerWidth ? button.left : button.right - width;
    menu.style.left = `${Math.max(MARGIN, left)}px`;
    menu.style.top = `${Math.max(MARGIN, fitsBelow ? button.bottom + MARGIN : button.top - height - MARGIN)}px`;
  }

  function show(list: HTMLElement) {
    place();
    (entries().find((entry) => entry.ariaChecked === "true") ?? entries()[0])?.focus();
    const observer = new ResizeObserver(place);
    for (const resizing of [list, document.body]) observer.observe(resizing);
    return () => observer.disconnect();
  }

  function onkeydown(event: KeyboardEvent) {
    const all = entries();
    const at = all.findIndex((entry) => entry === document.activeElement);
    const target = { ArrowDown: (at + 1) % all.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (event.key === "Tab") menu.hidePopover();
    if (target === undefined) return;
    event.preventDefault();
    all.at(target)?.focus();
  }
</script>

<Button {label} {icon} {variant} {children} popovertarget={id} aria-haspopup="menu" aria-expanded={open} />
<div
  {id}
  bind:this={menu}
  popover="auto"
  role="menu"
  aria-label={label}
  tabindex="-1"
  class={{ open }}
  {onkeydown}
  ontoggle={(event) => (open = event.newState === "open")}
>
  {#if open}
    <div role="none" {@attach show}>
      {#each items as item, index (keyOf(item, index))}
        <button
          type="button"
          class={["line", { danger: item.danger }]}
          role={item.checked === undefined ? "menuitem" : "menuitemradio"}
          aria-checked={item.checked}
          onclick={() => {
            menu.hidePopover();
            item.select();
          }}
        >
          {#if item.icon}<item.icon size={14} aria-hidden="true" />{/if}
          <span class="grow">
            {item.label}
            {#if item.description}<span class="description muted small">{item.description}</span>{/if}
          </span>
          {#if item.checked}<Check size={14} aria-hidden="true" />{/if}
        </button>
      {/each}
    </div>
  {/if}
</div>

<style>
  [popover] {
    inset: auto;
    width: max-content;
    min-width: 180px;
    max-width: min(360px, 100vw - 12px);
    max-height: min(420px, 100vh - 12px);
    margin: 0;
    padding: 4px;
    border: 1px solid var(--border-strong);
    border-radius: var(--radius-card);
    background: var(--bg-field);
    color: var(--text);
    font: 13px/1.4 var(--font);
    box-shadow: var(--shadow);
  }
  [popover]:not(.open) {
    visibility: hidden;
  }
  button {
    width: 100%;
    padding: 6px 8px;
    border-radius: var(--radius);
    white-space: normal;
    overflow-wrap: anywhere;
  }
  button:hover,
  button:focus-visible {
    background: var(--bg-hover);
  }
  .danger {
    color: var(--danger);
  }
  .description {
    display: block;
  }
</style>

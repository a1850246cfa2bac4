<script lang="ts" module>
  export type Variant = "plain" | "primary" | "quiet" | "danger";
</script>

<script lang="ts">
  import type { LucideIcon } from "@lucide/svelte";
  import type { HTMLButtonAttributes } from "svelte/elements";

  interface Props extends HTMLButtonAttributes {
    variant?: Variant;
    icon?: LucideIcon;
    /** The name and tooltip of a button whose content does not say it all. */
    label?: string;
  }

  let { variant = "plain", icon: Icon, label, children, ...rest }: Props = $props();
</script>

<button type="button" aria-label={label} title={label} {...rest} class={[variant, { square: !children }]}>
  {#if Icon}<Icon size={14} aria-hidden="true" />{/if}
  {@render children?.()}
</button>

<style>
  button {
    display: inline-flex;
    flex: none;
    align-items: center;
    justify-content: center;
    gap: 5px;
    max-width: 100%;
    min-height: 26px;
    padding: 0 9px;
    border: 1px solid transparent;
    border-radius: var(--radius);
    font-size: 12px;
    font-weight: 500;
  }
  .square {
    width: 26px;
    padding: 0;
  }
  .plain,
  .danger {
    border-color: var(--border-strong);
  }
  .quiet {
    color: var(--text-muted);
    font-weight: 400;
  }
  .quiet:hover:enabled,
  .quiet[aria-pressed="true"] {
    color: var(--text);
  }
  button:hover:enabled,
  [aria-pressed="true"] {
    background: var(--bg-hover);
  }
  .danger {
    color: var(--danger);
  }
  .primary,
  .primary:hover:enabled {
    background: var(--accent);
    color: var(--on-accent);
    font-weight: 600;
    outline-offset: 2px;
  }
  .primary:hover:enabled {
    filter: brightness(1.08);
  }
  button:disabled {
    opacity: 0.5;
  }
  @media (pointer: coarse) {
    button {
      min-height: 36px;
      font-size: 13px;
    }
    .square {
      width: 36px;
    }
  }
</style>

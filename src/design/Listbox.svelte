<!-- @component The options for a text field, which keeps the focus and moves `active` with `stepped`. -->
<script lang="ts" module>
  export const optionId = (list: string, index: number) => `${list}-${index}`;

  /** The option that an arrow key leads to. Null for any other key. */
  export function stepped({ key }: KeyboardEvent, active: number, count: number): number | null {
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    return step && count > 0 ? (active + step + count) % count : null;
  }
</script>

<script lang="ts" generics="T">
  import type { Snippet } from "svelte";

  interface Props {
    id: string;
    label: string;
    items: T[];
    active: number;
    /** The heading under which an item is listed. */
    group?: (item: T) => string;
    onchoose: (item: T) => void;
    children: Snippet<[T]>;
  }

  let { id, label, items, active, group, onchoose, children }: Props = $props();

  $effect(() => document.getElementById(optionId(id, active))?.scrollIntoView({ block: "nearest" }));
</script>

{#if items.length > 0}
  <div {id} role="listbox" aria-label={label} tabindex="0" onmousedown={(event) => event.preventDefault()}>
    {#each items as item, index (index)}
      {#if group && (index === 0 || group(items[index - 1]!) !== group(item))}
        <div class="heading muted" aria-hidden="true">{group(item)}</div>
      {/if}
      <!-- svelte-ignore a11y_click_events_have_key_events, a11y_interactive_supports_focus -->
      <div
        id={optionId(id, index)}
        class="line"
        role="option"
        aria-selected={index === active}
        onclick={() => onchoose(item)}
      >
        {@render children(item)}
      </div>
    {/each}
  </div>
{/if}

<style>
  [role="listbox"] {
    min-height: 0;
    overflow-y: auto;
    scroll-padding-top: 32px;
  }
  [role="option"] {
    padding: 5px 10px;
    border-radius: var(--radius);
    cursor: pointer;
  }
  [role="option"]:hover {
    background: var(--bg-hover);
  }
  [role="option"][aria-selected="true"] {
    background: var(--accent-soft);
  }
  .heading {
    padding: 10px 10px 4px;
    font-size: 11px;
    font-weight: 600;
    letter-spacing: 0.04em;
    text-transform: uppercase;
  }
</style>

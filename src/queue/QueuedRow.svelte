<script lang="ts">
  import ArrowDown from "@lucide/svelte/icons/arrow-down";
  import ArrowUp from "@lucide/svelte/icons/arrow-up";
  import Clock from "@lucide/svelte/icons/clock";
  import CornerDownRight from "@lucide/svelte/icons/corner-down-right";
  import Ellipsis from "@lucide/svelte/icons/ellipsis";
  import Pencil from "@lucide/svelte/icons/pencil";
  import SendHorizontal from "@lucide/svelte/icons/send-horizontal";
  import X from "@lucide/svelte/icons/x";
  import type { QueuedMessage, QueueEdit } from "../api";
  import MessageBox from "../composer/MessageBox.svelte";
  import Badge from "../design/Badge.svelte";
  import Button from "../design/Button.svelte";
  import { firstClick } from "../design/clicks";
  import Menu, { type MenuItem } from "../design/Menu.svelte";
  import { report } from "../design/toasts.svelte";

  interface Props {
    item: QueuedMessage;
    index: number;
    items: QueuedMessage[];
    edit: (change: QueueEdit) => Promise<null>;
  }

  let { item, index, items, edit }: Props = $props();

  let editing = $state(false);
  let text = $state("");
  const { id, delivery } = $derived(item);
  const waits = $derived(delivery === "after_background");

  const action = (change: QueueEdit) => () => edit(change).catch(report);
  const moveBefore = (at: number) => action({ type: "move", id, before: items[at]?.id ?? null });

  const menu: MenuItem[] = $derived([
    { label: "Send now", icon: SendHorizontal, select: action({ type: "deliver", id, delivery: "now" }) },
    {
      label: waits ? "Send after the reply" : "Send after background work",
      icon: Clock,
      select: action({ type: "deliver", id, delivery: waits ? "after_turn" : "after_background" }),
    },
    ...(index > 0 ? [{ label: "Move up", icon: ArrowUp, select: moveBefore(index - 1) }] : []),
    ...(index < items.length - 1 ? [{ label: "Move down", icon: ArrowDown, select: moveBefore(index + 2) }] : []),
  ]);

  function save() {
    if (text.trim()) edit({ type: "rewrite", id, text }).then(() => (editing = false), report);
  }

  function onkeydown(event: KeyboardEvent) {
    if (event.key !== "Escape") return;
    event.preventDefault();
    editing = false;
  }
</script>

<li class="bar">
  {#if editing}
    <div class="grow">
      <MessageBox label="Queued message" bind:text onenter={save} {onkeydown}>
        <span class="grow"></span>
        <Button onclick={() => (editing = false)}>Cancel</Button>
        <Button variant="primary" disabled={!text.trim()} onclick={save}>Save</Button>
      </MessageBox>
    </div>
  {:else}
    <CornerDownRight size={14} class="muted" aria-hidden="true" />
    <span class="truncate grow">{item.text.slice(0, 300)}</span>
    {#if item.sending || delivery === "now"}<Badge text="sending" tone="accent" />
    {:else if waits}<Badge text="after background work" />{/if}
    {#if !item.sending}
      <span class="actions">
        <Button variant="quiet" icon={Pencil} label="Edit" onclick={() => ([text, editing] = [item.text, true])} />
        <Menu variant="quiet" icon={Ellipsis} label="More" items={menu} />
        <Button variant="quiet" icon={X} label="Remove" onclick={firstClick(action({ type: "remove", id }))} />
      </span>
    {/if}
  {/if}
</li>

<style>
  li {
    border-top: 1px solid var(--border);
  }
  .actions {
    display: flex;
  }
</style>

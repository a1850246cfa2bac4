<script lang="ts">
  import Activity from "@lucide/svelte/icons/activity";
  import Bell from "@lucide/svelte/icons/bell";
  import Bot from "@lucide/svelte/icons/bot";
  import Plus from "@lucide/svelte/icons/plus";
  import Server from "@lucide/svelte/icons/server";
  import Settings from "@lucide/svelte/icons/settings";
  import X from "@lucide/svelte/icons/x";
  import { MediaQuery } from "svelte/reactivity";
  import Badge from "../design/Badge.svelte";
  import Button from "../design/Button.svelte";
  import { report } from "../design/toasts.svelte";
  import { machines } from "../machines/machines.svelte";
  import PaletteButton from "../palette/PaletteButton.svelte";
  import { sessionList } from "../sessions/list.svelte";
  import SessionList from "../sessions/SessionList.svelte";
  import { askToNotify, notifications } from "./notifications.svelte";
  import { currentRoute, navigate } from "./route";
  import { drawer } from "./sidebar.svelte";

  const PLACES = [
    { screen: "work", name: "Background work", Icon: Activity },
    { screen: "agents", name: "Agents", Icon: Bot },
    { screen: "machines", name: "Machines", Icon: Server },
    { screen: "settings", name: "Settings", Icon: Settings },
  ];

  const narrow = new MediaQuery("max-width: 720px");
  const taskCount = $derived([...sessionList.holds.values()].reduce((sum, hold) => sum + hold.tasks.length, 0));
  const links = (type: string) => machines.list?.filter(({ link }) => link.type === type).length ?? 0;
  const close = () => (drawer.open = false);

  $effect(() => {
    if (!narrow.current) close();
  });

  function onclick({ target }: MouseEvent) {
    if (target instanceof Element && target.closest("a")) close();
  }

  function onkeydown(event: KeyboardEvent) {
    if (event.key !== "Escape" || !drawer.open) return;
    event.preventDefault();
    close();
  }
</script>

<svelte:document {onkeydown} />

{#if drawer.open}<div class="scrim" role="presentation" onclick={close}></div>{/if}
<!-- svelte-ignore a11y_click_events_have_key_events, a11y_no_noninteractive_element_interactions -->
<nav aria-label="Sessions" class={{ open: drawer.open }} {onclick}>
  <div class="top line">
    <strong class="grow">Holdfast</strong>
    {#if notifications.permission === "default"}
      <Button variant="quiet" icon={Bell} label="Turn on notifications" onclick={() => askToNotify().catch(report)} />
    {/if}
    <Button
      icon={Plus}
      label="New session"
      onclick={() => {
        navigate("#/new");
        close();
      }}
    >
      New
    </Button>
    {#if drawer.open}
      <Button variant="quiet" icon={X} label="Hide sessions" onclick={close} {@attach (button) => button.focus()} />
    {/if}
  </div>
  <PaletteButton />
  <SessionList />
  <div class="places">
    {#each PLACES as { screen, name, Icon } (screen)}
      <a class="line" href="#/{screen}" aria-current={currentRoute().screen === screen ? "page" : undefined}>
        <Icon size={14} aria-hidden="true" />
        <span class="grow">{name}</span>
        {#if screen === "work" && taskCount > 0}<Badge text={String(taskCount)} tone="accent" />{/if}
        {#if screen === "machines" && links("down") > 0}<Badge text="{links('down')} down" tone="warning" />
        {:else if screen === "machines" && links("connected") > 0}<span class="small">
            {links("connected")} connected
          </span>{/if}
      </a>
    {/each}
  </div>
</nav>

<style>
  nav {
    display: flex;
    flex: none;
    flex-direction: column;
    width: 264px;
    border-right: 1px solid var(--border);
    background: var(--bg-side);
  }
  .top {
    flex: none;
    gap: 4px;
    height: 48px;
    padding: 0 10px 0 18px;
    font-size: 15px;
  }
  .places {
    padding: 8px 10px;
    border-top: 1px solid var(--border);
  }
  a {
    padding: 5px 8px;
    border-radius: var(--radius);
    color: var(--text-muted);
    text-decoration: none;
  }
  a:hover,
  a[aria-current] {
    background: var(--bg-hover);
    color: var(--text);
  }
  .scrim {
    position: fixed;
    z-index: 3;
    inset: 0;
    background: #0007;
  }
  @media (pointer: coarse) {
    a {
      padding-block: 9px;
    }
  }
  @media (max-width: 720px) {
    nav {
      position: fixed;
      z-index: 3;
      inset-block: 0;
      width: 300px;
    }
    nav:not(.open) {
      display: none;
    }
  }
</style>

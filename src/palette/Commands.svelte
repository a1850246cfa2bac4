<!-- @component Listens for the keys of all commands, and shows the palette and the shortcut sheet. -->
<script lang="ts">
  import Activity from "@lucide/svelte/icons/activity";
  import Bot from "@lucide/svelte/icons/bot";
  import Keyboard from "@lucide/svelte/icons/keyboard";
  import Plus from "@lucide/svelte/icons/plus";
  import Server from "@lucide/svelte/icons/server";
  import Settings from "@lucide/svelte/icons/settings";
  import { navigate } from "../app/route";
  import { offered, overlay, type Command } from "./commands.svelte";
  import Palette from "./Palette.svelte";
  import { KEYS, keysOf } from "./shortcuts";
  import ShortcutSheet from "./ShortcutSheet.svelte";

  const EVERYWHERE: Command[] = [
    { label: "New session", icon: Plus, keys: KEYS.newSession, select: () => navigate("#/new") },
    { label: "Background work", icon: Activity, select: () => navigate("#/work") },
    { label: "Agents", icon: Bot, select: () => navigate("#/agents") },
    { label: "Machines", icon: Server, select: () => navigate("#/machines") },
    { label: "Settings", icon: Settings, keys: KEYS.settings, select: () => navigate("#/settings") },
    { label: "Keyboard shortcuts", icon: Keyboard, keys: KEYS.sheet, select: () => (overlay.shown = "shortcuts") },
  ];

  const commands = () => [...EVERYWHERE, ...offered()];
  const close = () => (overlay.shown = null);

  function onkeydown(event: KeyboardEvent) {
    if (event.defaultPrevented || !(event.ctrlKey || event.metaKey || event.altKey)) return;
    const keys = keysOf(event);
    const inDialog = document.querySelector("dialog[open]") !== null;
    const command = inDialog ? undefined : commands().find((command) => command.keys === keys);
    if (keys === KEYS.palette && (overlay.shown || !inDialog)) overlay.shown = overlay.shown ? null : "palette";
    else if (command) command.select();
    else return;
    event.preventDefault();
  }
</script>

<svelte:window {onkeydown} />

{#if overlay.shown === "palette"}
  <Palette commands={commands()} onclose={close} />
{:else if overlay.shown === "shortcuts"}
  <ShortcutSheet onclose={close} />
{/if}

<!-- @component Every screen but the first. They are most of the views' code, so the start does not wait for them. -->
<script lang="ts">
  import AgentsScreen from "../agents/AgentsScreen.svelte";
  import RescueDialog from "../changes/RescueDialog.svelte";
  import MachinesScreen from "../machines/MachinesScreen.svelte";
  import OutputDialog from "../output/OutputDialog.svelte";
  import { shown } from "../output/shown.svelte";
  import Overview from "../overview/Overview.svelte";
  import SessionScreen from "../session/SessionScreen.svelte";
  import SettingsScreen from "../settings/SettingsScreen.svelte";
  import { currentRoute, shownSession } from "./route";

  const route = $derived(currentRoute());
  const sessionId = $derived(shownSession());
</script>

{#if sessionId}
  {#key sessionId}<SessionScreen {sessionId} helper={route.screen === "session" ? route.helper : null} />{/key}
{:else if route.screen === "work"}
  <Overview />
{:else if route.screen === "agents"}
  <AgentsScreen />
{:else if route.screen === "machines"}
  <MachinesScreen />
{:else if route.screen === "settings"}
  <SettingsScreen />
{/if}
{#if shown.output}<OutputDialog {...shown.output} />{/if}
<RescueDialog />

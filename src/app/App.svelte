<script lang="ts">
  import AgentsScreen from "../agents/AgentsScreen.svelte";
  import { connection, showSession } from "../api";
  import Empty from "../design/Empty.svelte";
  import Toasts from "../design/Toasts.svelte";
  import { report } from "../design/toasts.svelte";
  import MachinesScreen from "../machines/MachinesScreen.svelte";
  import NewSession from "../new-session/NewSession.svelte";
  import OutputDialog from "../output/OutputDialog.svelte";
  import { shown } from "../output/shown.svelte";
  import Overview from "../overview/Overview.svelte";
  import Commands from "../palette/Commands.svelte";
  import SessionScreen from "../session/SessionScreen.svelte";
  import { sessionList } from "../sessions/list.svelte";
  import SettingsScreen from "../settings/SettingsScreen.svelte";
  import ConnectionBanner from "./ConnectionBanner.svelte";
  import { currentRoute, shownSession } from "./route";
  import Sidebar from "./Sidebar.svelte";
  import { drawer } from "./sidebar.svelte";

  const route = $derived(currentRoute());
  const sessionId = $derived(shownSession());

  sessionList.watch();

  $effect(() => void showSession(sessionId).catch(report));
</script>

{#if connection.state === "refused"}
  <main>
    <Empty
      title="This page needs its token"
      text="Open the whole address that “holdfast serve” printed, with the part after #. Your sessions are unharmed."
    />
  </main>
{:else}
  <div class="app">
    <Sidebar />
    <main inert={drawer.open}>
      <ConnectionBanner />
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
      {:else}
        <NewSession />
      {/if}
    </main>
  </div>
  {#if shown.output}<OutputDialog {...shown.output} />{/if}
  <Commands />
  <Toasts />
{/if}

<style>
  .app {
    display: flex;
    height: 100%;
  }
  main {
    position: relative;
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    height: 100%;
  }
</style>

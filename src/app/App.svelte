<script lang="ts">
  import { connection, showSession } from "../api";
  import Button from "../design/Button.svelte";
  import Empty from "../design/Empty.svelte";
  import { report } from "../design/toasts.svelte";
  import NewSession from "../new-session/NewSession.svelte";
  import Commands from "../palette/Commands.svelte";
  import Alerts from "./Alerts.svelte";
  import { currentRoute, shownSession } from "./route";
  import Sidebar from "./Sidebar.svelte";
  import { drawer } from "./sidebar.svelte";

  /** The other screens are read by then at the latest: after the first is drawn, and before a hand can leave it. */
  const READ_AHEAD_MS = 300;

  const isFirstScreen = $derived(currentRoute().screen === "new");
  const sessionId = $derived(shownSession());
  let started = $state(false);
  const needsOthers = $derived(started || !isFirstScreen);

  setTimeout(() => (started = true), READ_AHEAD_MS);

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
    <main>
      <Alerts />
      <div class="screen" inert={drawer.open}>
        {#if isFirstScreen}<NewSession />{/if}
        {#if needsOthers}
          {#await import("./OtherScreens.svelte") then { default: OtherScreens }}
            <OtherScreens />
          {:catch}
            {#if !isFirstScreen}
              <Empty title="This screen could not be loaded" text="The connection broke, or Holdfast has been updated.">
                <Button onclick={() => location.reload()}>Try again</Button>
              </Empty>
            {/if}
          {/await}
        {/if}
      </div>
    </main>
  </div>
  <Commands />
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
  .screen {
    display: contents;
  }
</style>

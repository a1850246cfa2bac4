<!-- @component The state of the connection, and under it the toasts. They float, so that the text does not move. -->
<script lang="ts">
  import { connection } from "../api";
  import Button from "../design/Button.svelte";
  import Callout from "../design/Callout.svelte";
  import Toasts from "../design/Toasts.svelte";
  import { sessionList } from "../sessions/list.svelte";
</script>

<div class="alerts stack">
  {#if sessionList.problem}
    <div class="banner">
      <Callout message={sessionList.problem.message} detail={sessionList.problem.detail}>
        <div><Button onclick={() => location.reload()}>Try again</Button></div>
      </Callout>
    </div>
  {:else if connection.state === "reconnecting"}
    <div class="banner">
      <Callout level="warning" message={`Reconnecting… What you see may be out of date.\n${connection.cause}`} />
    </div>
  {/if}
  <Toasts except={sessionList.problem?.message} />
</div>

<style>
  .alerts {
    position: absolute;
    z-index: 4;
    inset: 56px 12px auto;
    pointer-events: none;
  }
  .alerts > :global(*) {
    border-radius: var(--radius-card);
    box-shadow: var(--shadow);
    pointer-events: auto;
  }
  .banner {
    align-self: center;
    max-width: 100%;
  }
</style>

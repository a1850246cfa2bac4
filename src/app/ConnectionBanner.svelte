<script lang="ts">
  import { connection, inDesktop } from "../api";
  import Button from "../design/Button.svelte";
  import Callout from "../design/Callout.svelte";
  import { sessionList } from "../sessions/list.svelte";

  const advice = inDesktop ? "" : " If this lasts, check that “holdfast serve” is running.";
</script>

<!-- It floats, so that a short break in the connection does not move the text. -->
<div class="banner">
  {#if sessionList.problem}
    <Callout message={sessionList.problem.message} detail={sessionList.problem.detail}>
      <div><Button onclick={() => location.reload()}>Try again</Button></div>
    </Callout>
  {:else if connection.state === "reconnecting"}
    <Callout level="warning" message="Reconnecting… What you see may be out of date.{advice}" />
  {/if}
</div>

<style>
  .banner {
    position: absolute;
    z-index: 2;
    top: 56px;
    align-self: center;
    margin-inline: var(--gutter);
    border-radius: var(--radius-card);
    box-shadow: var(--shadow);
  }
</style>

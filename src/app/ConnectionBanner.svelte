<script lang="ts">
  import { connection } from "../api";
  import Button from "../design/Button.svelte";
  import Callout from "../design/Callout.svelte";
  import { sessionList } from "../sessions/list.svelte";
</script>

<!-- It floats, so that a short break in the connection does not move the text. -->
<div class="banner">
  {#if sessionList.problem}
    <Callout message={sessionList.problem.message} detail={sessionList.problem.detail}>
      <div><Button onclick={() => location.reload()}>Try again</Button></div>
    </Callout>
  {:else if connection.state === "reconnecting"}
    <Callout level="warning" message={`Reconnecting… What you see may be out of date.\n${connection.cause}`} />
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

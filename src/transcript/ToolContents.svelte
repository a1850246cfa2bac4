<script lang="ts">
  import type { ToolContent } from "../api";
  import Diff from "../code/Diff.svelte";
  import PlainText from "../virtual/PlainText.svelte";

  let { content }: { content: ToolContent[] } = $props();
</script>

{#each content as part, index (index)}
  {#if part.type === "diff"}
    <Diff diff={part} />
  {:else if part.type === "text"}
    <div class="card"><PlainText text={part.text} label="Text from the tool" /></div>
  {:else}
    <img class="card" src="data:{part.mimeType};base64,{part.data}" alt="From the tool" />
  {/if}
{/each}

<style>
  img {
    align-self: start;
    max-width: 100%;
    max-height: 360px;
  }
</style>

<!-- @component A screen that is a header over one scrolling column. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Header from "./Header.svelte";

  let { title, actions, children }: { title: string; actions?: Snippet; children: Snippet } = $props();
</script>

<Header {title} children={actions} />
<div class="scroll grow"><div class="column stack">{@render children()}</div></div>

<style>
  .scroll {
    overflow-y: auto;
  }
  .column {
    gap: 16px;
    min-height: 100%;
    padding-block: 24px;
  }
</style>

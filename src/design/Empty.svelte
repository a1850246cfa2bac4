<!-- @component Fills a space that has nothing to show, and says what to do next. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  let { title, text, children }: { title: string; text: string; children?: Snippet } = $props();
</script>

<div class="empty stack">
  <h2>{title}</h2>
  <p class="muted verbatim">{text}</p>
  {@render children?.()}
</div>

<style>
  .empty {
    align-items: center;
    max-width: 440px;
    margin: auto;
    padding: 24px;
    text-align: center;
  }
  h2 {
    font-size: 15px;
  }
</style>

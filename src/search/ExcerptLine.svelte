<script lang="ts">
  import type { Excerpt } from "../api";

  let { excerpt }: { excerpt: Excerpt } = $props();
</script>

<p class="truncate">{excerpt.before}<mark>{excerpt.matched}</mark>{excerpt.after}</p>

<style>
  mark {
    border-radius: 2px;
    background: var(--match);
    color: var(--text);
  }
</style>

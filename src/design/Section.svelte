<script lang="ts">
  import type { Snippet } from "svelte";

  let { title, actions, children }: { title: string; actions?: Snippet; children: Snippet } = $props();
  const id = $props.id();
</script>

<section class="stack" aria-labelledby={id}>
  <div class="line wrap">
    <h2 {id} class="grow">{title}</h2>
    {@render actions?.()}
  </div>
  {@render children()}
</section>

<style>
  section {
    gap: 8px;
  }
  h2 {
    flex-basis: auto;
    padding-block: 4px;
  }
</style>

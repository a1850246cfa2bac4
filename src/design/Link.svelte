<!-- @component A link that leaves the app. Any address but http, https and mailto is drawn as its text alone. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import { openLink } from "../api";
  import { safeUrl } from "./safe-url";
  import { report } from "./toasts.svelte";

  let { href, children }: { href: string; children: Snippet } = $props();
  const url = $derived(safeUrl(href));

  function onclick(event: MouseEvent) {
    event.preventDefault();
    if (url) openLink(url).catch(report);
  }
</script>

{#if url}<a href={url} title={url} target="_blank" rel="noreferrer" {onclick}>
    {@render children()}
  </a>{:else}{@render children()}{/if}

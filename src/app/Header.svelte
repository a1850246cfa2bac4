<!-- @component The bar at the top of every screen. Its children are the screen's actions. -->
<script lang="ts">
  import PanelLeft from "@lucide/svelte/icons/panel-left";
  import type { Snippet } from "svelte";
  import Button from "../design/Button.svelte";
  import { drawer } from "./sidebar.svelte";

  let { title, subtitle, children }: { title: string; subtitle?: string; children?: Snippet } = $props();
</script>

<svelte:head><title>{title} · Holdfast</title></svelte:head>

<header class="line">
  <span class="drawer">
    <Button variant="quiet" icon={PanelLeft} label="Show sessions" onclick={() => (drawer.open = true)} />
  </span>
  <h1 class="truncate">{title}</h1>
  <span class="subtitle muted small truncate grow" title={subtitle}>{subtitle}</span>
  {@render children?.()}
</header>

<style>
  header {
    flex: none;
    height: 48px;
    padding: 0 12px 0 18px;
    border-bottom: 1px solid var(--border);
  }
  h1 {
    font-size: 14px;
  }
  .subtitle {
    min-width: 90px;
  }
  .drawer {
    display: none;
  }
  @media (max-width: 720px) {
    header {
      padding-left: 8px;
    }
    .subtitle {
      min-width: 0;
    }
    .drawer {
      display: flex;
    }
  }
</style>

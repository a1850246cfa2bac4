<script lang="ts">
  import type { Snippet } from "svelte";
  import type { ApiError } from "../api";
  import Callout from "./Callout.svelte";

  let { problem, children }: { problem: ApiError | null; children?: Snippet } = $props();
</script>

{#if problem}<Callout message={problem.message} detail={problem.detail} {children} />{/if}

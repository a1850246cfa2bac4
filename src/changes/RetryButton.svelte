<!-- @component Beside the prompt that began a turn, where the agent can go back to it. -->
<script lang="ts">
  import Pencil from "@lucide/svelte/icons/pencil";
  import type { Row } from "../api";
  import Button from "../design/Button.svelte";
  import { getOpenSession } from "./review.svelte";

  let { row }: { row: Row } = $props();

  const { turns, review } = getOpenSession();
  const canRetry = $derived(turns.list.some((turn) => turn.row === row.id && turn.canRetry));
</script>

{#if canRetry}<Button
    variant="quiet"
    icon={Pencil}
    label="Edit and retry"
    onclick={() => (review.retrying = row)}
  />{/if}

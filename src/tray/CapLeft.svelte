<script lang="ts">
  import { call, type Cap, type SessionId } from "../api";
  import Menu from "../design/Menu.svelte";
  import { report } from "../design/toasts.svelte";
  import Ticking from "../design/Ticking.svelte";
  import { nowBySecond } from "../format/clock";
  import { ticking } from "../format/time";

  let { sessionId, cap }: { sessionId: SessionId; cap: Cap } = $props();

  const NEAR_MS = 5 * 60_000;
  const leftMs = $derived(cap.type === "running" ? cap.endsAt - nowBySecond() : cap.leftMs);
  const items = [1, 4, 24].map((hours) => ({
    label: `Add ${hours} ${hours === 1 ? "hour" : "hours"}`,
    select: () => call("extend_hold", { sessionId, byMs: hours * 3_600_000 }).catch(report),
  }));
</script>

<span class="cap line">
  <span class={["muted small", { near: leftMs <= NEAR_MS }]} title="When this runs out, the tasks are stopped">
    <Ticking text={ticking(leftMs)} /> left{cap.type === "paused" ? ", paused" : ""}
  </span>
  <Menu label="Extend" variant="quiet" {items}><u>Extend</u></Menu>
</span>

<style>
  .cap {
    flex: none;
    gap: 0;
  }
  .near {
    color: var(--warning);
  }
  u {
    text-underline-offset: 2px;
  }
</style>

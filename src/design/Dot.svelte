<!-- @component A state at a glance, always beside the words for it. It does not pulse: a hold can last for hours. -->
<script lang="ts">
  import type { Activity } from "../api";

  let { activity }: { activity: Activity } = $props();
</script>

<span class="dot {activity}"></span>

<style>
  .dot {
    flex: none;
    width: 8px;
    height: 8px;
    border-radius: 50%;
  }
  .thinking,
  .starting {
    background: var(--accent);
  }
  .waiting {
    border: 2px solid var(--accent);
  }
  .needs_answer {
    background: var(--warning);
  }
  .stopping {
    border: 2px solid var(--text-muted);
  }
</style>

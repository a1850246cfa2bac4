<script lang="ts" module>
  export type Tone = "neutral" | "accent" | "success" | "warning" | "danger";
</script>

<script lang="ts">
  let { text, tone = "neutral" }: { text: string; tone?: Tone } = $props();
</script>

<span class="badge {tone}">{text}</span>

<style>
  .badge {
    flex: none;
    padding: 0 7px;
    border-radius: 9px;
    background: var(--bg-raised);
    color: var(--text-muted);
    font: 500 11px/18px var(--font);
    white-space: nowrap;
  }
  .neutral {
    box-shadow: inset 0 0 0 1px var(--border-strong);
  }
  .accent {
    background: var(--accent-soft);
    color: var(--accent);
  }
  .success {
    background: var(--success-soft);
    color: var(--success);
  }
  .warning {
    background: var(--warning-soft);
    color: var(--warning);
  }
  .danger {
    background: var(--danger-soft);
    color: var(--danger);
  }
</style>

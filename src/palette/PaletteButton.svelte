<script lang="ts">
  import { overlay } from "./commands.svelte";
  import { KEYS, spelled } from "./shortcuts";
</script>

<button type="button" class="line muted" aria-haspopup="dialog" onclick={() => (overlay.shown = "palette")}>
  <span class="grow">Search sessions</span><kbd aria-hidden="true">{spelled(KEYS.palette)}</kbd>
</button>

<style>
  button {
    flex: none;
    margin: 0 10px 2px;
    padding: 5px 8px;
    border: 1px solid var(--border);
    border-radius: var(--radius);
  }
  button:hover {
    border-color: var(--border-strong);
    color: var(--text);
  }
</style>

<script lang="ts">
  let { added, removed }: { added: number; removed: number } = $props();
</script>

<span class="stat small"><span class="added">+{added}</span> <span class="removed">−{removed}</span></span>

<style>
  .stat {
    flex: none;
  }
  .added {
    color: var(--success);
  }
  .removed {
    color: var(--danger);
  }
</style>

<!-- @component Text of any size, as it came. -->
<script lang="ts">
  import Lines from "./Lines.svelte";

  let { text, label }: { text: string; label: string } = $props();

  // Very long lines are cut up, so that no single one is costly to lay out.
  const lines = $derived(text.split("\n").flatMap((line) => (line.length > 1000 ? line.match(/.{1,1000}/gsu)! : line)));
</script>

<Lines {lines} {label} textOf={String}>
  {#snippet children(run)}<pre class="verbatim">{run.join("\n") + "\n"}</pre>{/snippet}
</Lines>

<style>
  pre {
    padding-inline: 12px;
  }
</style>

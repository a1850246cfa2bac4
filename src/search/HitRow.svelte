<script lang="ts">
  import type { SearchHit } from "../api";
  import { age } from "../format/time";
  import ExcerptLine from "./ExcerptLine.svelte";

  let { hit }: { hit: SearchHit } = $props();

  const SOURCES = { user: "You", assistant: "Reply", thought: "Thought", tool: "Tool", notice: "Notice" };
</script>

<div class="grow">
  <ExcerptLine excerpt={hit.excerpt} />
  <p class="line muted small">
    <span class="truncate grow">{hit.helper ? "Helper" : SOURCES[hit.role]} · {hit.sessionTitle}</span>
    {age(Date.now() - hit.createdAt)}
  </p>
</div>

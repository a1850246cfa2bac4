<script lang="ts">
  import type { Question } from "../api";
  import ToolContents from "../transcript/ToolContents.svelte";
  import PlainText from "../virtual/PlainText.svelte";

  let { question }: { question: Question } = $props();
</script>

{#if question.description}<p class="muted verbatim">{question.description}</p>{/if}
{#if question.command}<div class="card"><PlainText text={question.command} label="The command" /></div>{/if}
<ToolContents content={question.content} />

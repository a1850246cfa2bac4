<script lang="ts" module>
  const layout = $state({ split: localStorage.getItem("diff layout") === "split" });
</script>

<script lang="ts">
  import Undo from "@lucide/svelte/icons/undo-2";
  import { call, type ChangedFile, type SessionId, type Stretch } from "../api";
  import Button from "../design/Button.svelte";
  import { Reading } from "../design/reading.svelte";
  import { commentsFor } from "./comments.svelte";
  import DiffLines from "./DiffLines.svelte";

  interface Props {
    sessionId: SessionId;
    stretch: Stretch;
    file: ChangedFile;
    onundo: () => void;
  }

  let { sessionId, stretch, file, onundo }: Props = $props();

  // A list that is read again has new objects, and the same versions need not be read again with it.
  const { before, after, content } = $derived(file);
  const hunks = new Reading(() =>
    content === "text" ? call("read_hunks", { sessionId, stretch, before, after }) : null,
  );

  const instead = $derived.by(() => {
    if (content === "binary") return `A binary file was ${file.change}.`;
    if (content === "submodule") return "A submodule points at another commit. Undo leaves it as it is.";
    if (hunks.value !== "") return hunks.problem?.message;
    if (file.change === "renamed") return "It was renamed, and its content is the same.";
    return file.change === "modified" ? "Only its permissions changed." : `An empty file was ${file.change}.`;
  });

  function choose(split: boolean) {
    layout.split = split;
    localStorage.setItem("diff layout", split ? "split" : "unified");
  }
</script>

<div class="bar">
  <span class="mono verbatim grow">{file.oldPath ? `${file.oldPath} → ` : ""}{file.path}</span>
  <span class="line layouts" role="group" aria-label="Layout">
    <Button variant="quiet" aria-pressed={!layout.split} onclick={() => choose(false)}>Unified</Button>
    <Button variant="quiet" aria-pressed={layout.split} onclick={() => choose(true)}>Split</Button>
  </span>
  <Button variant="quiet" icon={Undo} label="Undo this file" onclick={onundo} />
</div>
<div class="diff grow">
  {#if instead}
    <p class="muted">{instead}</p>
  {:else if hunks.value}
    {const twoSided = $derived(before !== null && after !== null)}
    <DiffLines
      path={file.path}
      hunks={hunks.value}
      split={layout.split && twoSided}
      comments={commentsFor(sessionId)}
    />
  {/if}
</div>

<style>
  .bar {
    flex: none;
    padding-left: 14px;
    background: var(--bg-raised);
  }
  .layouts {
    gap: 2px;
  }
  .diff {
    --lines-height: none;
    display: grid;
    grid-template: minmax(0, 1fr) / minmax(0, 1fr);
    min-height: 0;
  }
  p {
    padding: 24px;
    text-align: center;
  }
</style>

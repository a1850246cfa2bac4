<script lang="ts">
  import Download from "@lucide/svelte/icons/download";
  import { call, newId, saveFile, type NoteState, type SessionSummary } from "../api";
  import Pane from "../changes/Pane.svelte";
  import { Attempt } from "../design/attempt.svelte";
  import Button from "../design/Button.svelte";
  import Callout from "../design/Callout.svelte";
  import CopyButton from "../design/CopyButton.svelte";
  import Empty from "../design/Empty.svelte";
  import Failure from "../design/Failure.svelte";
  import type { Reading } from "../design/reading.svelte";
  import { report } from "../design/toasts.svelte";
  import { fileName } from "../export/export";
  import { nowByMinute } from "../format/clock";
  import { moment } from "../format/time";
  import Prose from "../markdown/Prose.svelte";

  let { session, reading }: { session: SessionSummary; reading: Reading<NoteState> } = $props();

  const WRITING = "The agent has been asked for it. It appears here when the reply is complete.";
  const LONGEST_SHOWN = 100_000;

  const asking = new Attempt();
  const note = $derived(reading.value?.note);
  const remark = $derived(reading.value?.writing ? WRITING : (reading.value?.explanation ?? ""));

  const write = () => call("write_note", { sessionId: session.id, messageId: newId() });
  const save = (markdown: string) => saveFile(`${fileName(session.title)}-note.md`, `${markdown.trim()}\n`);
</script>

{#snippet offer()}
  {#if reading.value?.offer}
    <div>
      <Button variant="primary" disabled={asking.busy} onclick={() => asking.run(write)}>{reading.value.offer}</Button>
    </div>
  {/if}
{/snippet}

<Pane label="Note">
  {#snippet head()}
    <h2>Note</h2>
    <span class="muted small grow truncate">{note ? moment(note.writtenAt, nowByMinute()) : ""}</span>
    {#if note}
      <CopyButton label="Copy the note" text={() => note.markdown} />
      <Button
        variant="quiet"
        icon={Download}
        label="Export the note"
        onclick={() => save(note.markdown).catch(report)}
      />
    {/if}
  {/snippet}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
  <div class="note stack grow" tabindex={note ? 0 : undefined}>
    <Failure problem={asking.problem ?? reading.problem} />
    {#if note}
      {#if remark}<Callout
          level="info"
          message={remark}
          announce={false}
          children={reading.value?.offer ? offer : undefined}
        />{/if}
      <Prose text={note.markdown.slice(0, LONGEST_SHOWN)} />
      {#if note.markdown.length > LONGEST_SHOWN}<p class="muted">The note goes on. Export it to read the rest.</p>{/if}
    {:else if reading.value}
      <Empty title={reading.value.writing ? "Writing the note…" : "No note yet"} text={remark}>{@render offer()}</Empty>
    {/if}
  </div>
</Pane>

<style>
  .note {
    padding: 14px 18px 24px;
    overflow-y: auto;
    line-height: 21px;
  }
</style>

<script lang="ts">
  import { untrack } from "svelte";
  import { call, newId, type PlanUndo, type Row, type SessionId } from "../api";
  import { navigate, sessionHref } from "../app/route";
  import FormDialog from "../design/FormDialog.svelte";
  import { Reading } from "../design/reading.svelte";
  import UndoList, { mayUndo } from "./UndoList.svelte";

  let { sessionId, row, onclose }: { sessionId: SessionId; row: Row; onclose: () => void } = $props();

  const undo: PlanUndo = $derived({ sessionId, stretch: { type: "since", turn: row.turn }, paths: null });
  const plan = new Reading(() => call("plan_undo", undo));
  const messageId = newId();
  let text = $state(untrack(() => row.text));
  let withFiles = $state(false);
  let confirmed = $state(false);
  const ready = $derived(text.trim() !== "" && (!withFiles || mayUndo(plan.value, confirmed)));
  /** Kept, so that a second try goes on from the step that failed. */
  let fork: SessionId | undefined;

  async function submit() {
    fork ??= (await call("fork_session", { sessionId, beforeTurn: row.turn })).id;
    if (withFiles) await call("undo_changes", { ...undo, confirmed });
    withFiles = false;
    const message = { id: messageId, text, attachments: row.body.type === "user" ? row.body.attachments : [] };
    await call("send_message", { sessionId: fork, message, delivery: "after_turn" });
    navigate(sessionHref(fork));
  }
</script>

<FormDialog title="Edit and retry" action="Retry" busy="Going back…" {ready} {submit} {onclose}>
  <textarea aria-label="Prompt" rows="5" bind:value={text}></textarea>
  <p class="muted small">A new session goes on from just before this prompt. This one is kept.</p>
  {#if plan.value?.length}
    <label class="line"><input type="checkbox" bind:checked={withFiles} /> Take the files back to that point too</label>
    {#if withFiles}<UndoList files={plan.value} bind:confirmed />{/if}
  {:else if plan.problem}
    <p class="muted small verbatim">The files stay as they are. {plan.problem.message}</p>
  {/if}
</FormDialog>

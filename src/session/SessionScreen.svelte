<script lang="ts">
  import { onDestroy, untrack } from "svelte";
  import { call, type SessionId, type TaskId } from "../api";
  import { inFront } from "../app/front";
  import Header from "../app/Header.svelte";
  import { claimFront } from "../app/notifications.svelte";
  import ChangesPanel from "../changes/ChangesPanel.svelte";
  import RetryDialog from "../changes/RetryDialog.svelte";
  import { setOpenSession } from "../changes/review.svelte";
  import ReviewButtons from "../changes/ReviewButtons.svelte";
  import { isImeKey } from "../composer/ime";
  import Empty from "../design/Empty.svelte";
  import { Reading } from "../design/reading.svelte";
  import { pathEnd } from "../format/paths";
  import { withMachine } from "../machines/names";
  import Minimap from "../minimap/Minimap.svelte";
  import NotePanel from "../notes/NotePanel.svelte";
  import TranscriptView from "../transcript/TranscriptView.svelte";
  import Dock from "./Dock.svelte";
  import HelperView from "./HelperView.svelte";
  import { OpenSession, stop } from "./session.svelte";
  import SessionMenu from "./SessionMenu.svelte";

  let { sessionId, helper }: { sessionId: SessionId; helper: TaskId | null } = $props();

  const open = new OpenSession(untrack(() => sessionId));
  const { transcript, review } = setOpenSession(open);
  onDestroy(() => transcript.close());

  const read = <Method extends "get_changes" | "get_note">(method: Method) => {
    void review.revision;
    return call(method, { sessionId: open.id });
  };
  const changes = new Reading(() => read("get_changes"));
  const note = new Reading(() => read("get_note"));

  const unread = $derived(open.state?.session.unread);
  const asking = $derived(open.state?.controls.requests.at(-1)?.title);

  $effect(() => {
    if (unread && inFront()) call("mark_session_read", { sessionId: open.id }).catch(console.warn);
  });

  $effect(() => {
    if (inFront()) return claimFront(open.id);
  });

  /** Esc stops a reply and nothing else, and only when it is not closing something. */
  function onkeydown(event: KeyboardEvent) {
    if (event.key !== "Escape" || event.defaultPrevented || event.repeat || isImeKey(event)) return;
    if (document.querySelector("dialog[open], :popover-open")) return;
    if (open.state?.controls.stops.some((offer) => offer.scope === "reply")) stop(open.state, "reply");
  }
</script>

<svelte:window {onkeydown} />

{#if open.deleted || transcript.problem}
  <Header title="Session" />
  <Empty
    title={open.deleted ? "This session has been deleted" : "This session cannot be opened"}
    text={(!open.deleted && transcript.problem?.message) || "Pick another from the list, or start afresh."}
  >
    <a href="#/new">Start a new session</a>
  </Empty>
{:else if open.state}
  {const { session } = $derived(open.state)}
  {const project = $derived(withMachine(pathEnd(session.project ?? session.cwd), session))}
  <Header
    title={session.title}
    subtitle={[project, changes.value?.branch, session.agentName].filter(Boolean).join(" · ")}
  >
    <ReviewButtons overview={changes.value} note={note.value} />
    <SessionMenu state={open.state} />
  </Header>
  <div class="beside grow">
    <div class={["chat grow", { shared: review.pane }]}>
      <div class="stage grow">
        <!-- It stays laid out under a helper's transcript, so that the reader comes back to the same place. -->
        <div class={{ covered: helper }}><TranscriptView {transcript} label="Transcript" /></div>
        {#if helper}{#key helper}<HelperView sessionId={open.id} {helper} />{/key}
        {:else}<Minimap {transcript} turns={open.turns.list} />{/if}
      </div>
      <Dock state={open.state} onsend={() => transcript.jumpToEnd()} />
    </div>
    {#if review.pane === "changes"}<ChangesPanel {session} overview={changes.value} />
    {:else if review.pane === "note"}<NotePanel {session} reading={note} />{/if}
  </div>
  {#if review.retrying}<RetryDialog
      sessionId={open.id}
      row={review.retrying}
      onclose={() => (review.retrying = null)}
    />{/if}
  <p class="visually-hidden" role="status">
    {session.activity === "idle" && !session.remote?.cause ? `Session ${session.status}` : ""}
  </p>
  <p class="visually-hidden" role="status">{asking ? `${session.agentName} asks: ${asking.slice(0, 200)}` : ""}</p>
{:else}
  <Header title="Opening…" />
{/if}

<style>
  .beside,
  .chat {
    display: flex;
    min-height: 0;
  }
  .chat {
    flex-direction: column;
  }
  @media (max-width: 1000px) {
    .shared {
      visibility: hidden;
      overflow: hidden;
    }
  }
  .stage {
    position: relative;
    min-height: 60px;
  }
  .covered {
    visibility: hidden;
  }
</style>

<script lang="ts">
  import Clock from "@lucide/svelte/icons/clock";
  import { untrack } from "svelte";
  import { call, type Delivery, type Message, type SessionState } from "../api";
  import { commentsFor } from "../changes/comments.svelte";
  import Button from "../design/Button.svelte";
  import { draftFor } from "./draft.svelte";
  import DraftBox from "./DraftBox.svelte";
  import Pickers from "./Pickers.svelte";
  import UsageNote from "./UsageNote.svelte";

  let { state, onsend }: { state: SessionState; onsend: () => void } = $props();

  const { session, controls, hold, agent } = $derived(state);
  const sessionId = untrack(() => session.id);
  const draft = draftFor(sessionId);
  const inTurn = $derived(controls.turnStartedAt !== null);
  const hasTasks = $derived(hold.tasks.length > 0);
  const placeholder = $derived(
    inTurn
      ? "Queue a message, or send it now with Ctrl+Enter"
      : `Message ${session.agentName}${hasTasks ? ". Background tasks keep running." : ""}`,
  );
  let box: DraftBox;

  function send(delivery: Delivery) {
    if (!draft.ready) return;
    const deliver = (message: Message) => call("send_message", { sessionId, message, delivery });
    void draft.send((message) => commentsFor(sessionId).sendWith(message, deliver));
    onsend();
    box.focus();
  }

  function onenter({ ctrlKey, metaKey, altKey }: KeyboardEvent) {
    send(ctrlKey || metaKey ? "now" : altKey ? "after_background" : "after_turn");
  }
</script>

<DraftBox bind:this={box} {draft} cwd={session.cwd} commands={agent.commands} {placeholder} {onenter}>
  <Pickers {sessionId} options={agent.options} />
  <div class="send line wrap">
    <UsageNote usage={agent.usage} limits={agent.limits} />
    {#if draft.hasContent && (hasTasks || inTurn)}
      <Button
        icon={Clock}
        label="Send after background work"
        title="Send after background work (Alt+Enter)"
        disabled={!draft.ready}
        onclick={() => send("after_background")}
      />
    {/if}
    {#if inTurn}<Button title="Ctrl+Enter" disabled={!draft.ready} onclick={() => send("now")}>Send now</Button>{/if}
    <Button variant="primary" title="Enter" disabled={!draft.ready} onclick={() => send("after_turn")}>
      {draft.sending ? "Sending…" : inTurn ? "Queue" : "Send"}
    </Button>
  </div>
</DraftBox>

<style>
  .send {
    justify-content: end;
    gap: 6px;
    margin-left: auto;
  }
</style>

<!-- @component Says that comments are waiting to go with the next message. -->
<script lang="ts">
  import MessageSquare from "@lucide/svelte/icons/message-square";
  import Trash from "@lucide/svelte/icons/trash";
  import { call, newId, type Message } from "../api";
  import { Attempt } from "../design/attempt.svelte";
  import Button from "../design/Button.svelte";
  import { report } from "../design/toasts.svelte";
  import { commentsFor } from "./comments.svelte";
  import { getOpenSession } from "./review.svelte";
  import { counted } from "./wording";

  const { id: sessionId, review } = getOpenSession();
  const comments = commentsFor(sessionId);
  const sending = new Attempt();
  const places = $derived(comments.list.map(({ path, line }) => `${path}:${line}`).join(", "));

  const deliver = (message: Message) => call("send_message", { sessionId, message, delivery: "after_turn" });
  const send = () => comments.sendWith({ id: newId(), text: "", attachments: [] }, deliver).catch(report);
</script>

{#if comments.list.length > 0}
  <div class="bar" role="group" aria-label="Comments">
    <MessageSquare size={14} aria-hidden="true" />
    <button class="grow truncate" title={places} onclick={() => review.show(review.stretch)}>
      {counted(comments.list.length, "comment")} <span class="muted small">for your next message</span>
    </button>
    <Button variant="quiet" icon={Trash} label="Discard the comments" onclick={() => comments.remove(comments.list)} />
    <Button label="Send the comments" disabled={sending.busy} onclick={() => sending.run(send)}>Send</Button>
  </div>
{/if}

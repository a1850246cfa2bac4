<script lang="ts">
  import { untrack } from "svelte";
  import { Attempt } from "../agents/attempt.svelte";
  import Failure from "../agents/Failure.svelte";
  import { call, type Outcome, type Publishing, type SessionSummary } from "../api";
  import Button from "../design/Button.svelte";
  import Dialog from "../design/Dialog.svelte";
  import { Reading } from "./reading.svelte";
  import { counted } from "./wording";

  interface Props {
    session: SessionSummary;
    publishing: Publishing;
    onclose: (done?: Outcome) => void;
  }

  let { session, publishing, onclose }: Props = $props();

  const sessionId = untrack(() => session.id);
  const note = new Reading(() => call("get_note", { sessionId }));
  const opening = new Attempt();
  const { branch, remote, uncommitted } = $derived(publishing);
  let title = $state(untrack(() => session.title));
  let body = $state("");

  const open = async () => onclose(await call("open_pull_request", { sessionId, title, body }));
</script>

<Dialog title="Open a pull request" onclose={() => onclose()}>
  <input aria-label="Title" bind:value={title} />
  <textarea aria-label="Description" placeholder="Description" rows="6" bind:value={body}></textarea>
  {#if note.value?.note && !body}
    <div><Button onclick={() => (body = note.value?.note?.markdown ?? "")}>Use the session's note</Button></div>
  {/if}
  <p class="muted small">
    {branch} is pushed to {remote} first.
    {#if uncommitted.length > 0}Uncommitted changes to {counted(uncommitted.length, "file")} stay behind.{/if}
  </p>
  <Failure problem={opening.problem} />
  {#snippet actions()}
    <Button onclick={() => onclose()}>Cancel</Button>
    <Button variant="primary" disabled={opening.busy || !title.trim()} onclick={() => opening.run(open)}>
      {opening.busy ? "Opening…" : "Push and open"}
    </Button>
  {/snippet}
</Dialog>

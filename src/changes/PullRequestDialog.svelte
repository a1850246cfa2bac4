<script lang="ts">
  import { untrack } from "svelte";
  import { call, type Outcome, type Publishing, type SessionSummary } from "../api";
  import Button from "../design/Button.svelte";
  import FormDialog from "../design/FormDialog.svelte";
  import { Reading } from "../design/reading.svelte";
  import { counted } from "./wording";

  interface Props {
    session: SessionSummary;
    publishing: Publishing;
    onclose: (done?: Outcome) => void;
  }

  let { session, publishing, onclose }: Props = $props();

  const sessionId = untrack(() => session.id);
  const note = new Reading(() => call("get_note", { sessionId }));
  const { branch, remote, uncommitted } = $derived(publishing);
  let title = $state(untrack(() => session.title));
  let body = $state("");

  const submit = () => call("open_pull_request", { sessionId, title, body });
</script>

<FormDialog
  title="Open a pull request"
  action="Push and open"
  busy="Opening…"
  ready={title.trim() !== ""}
  {submit}
  {onclose}
>
  <input aria-label="Title" bind:value={title} />
  <textarea aria-label="Description" placeholder="Description" rows="6" bind:value={body}></textarea>
  {#if note.value?.note && !body}
    <div><Button onclick={() => (body = note.value?.note?.markdown ?? "")}>Use the session's note</Button></div>
  {/if}
  <p class="muted small">
    {branch} is pushed to {remote} first.
    {#if uncommitted.length > 0}Uncommitted changes to {counted(uncommitted.length, "file")} stay behind.{/if}
  </p>
</FormDialog>

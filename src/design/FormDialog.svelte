<!-- @component A dialog with one action. It closes when `submit` succeeds, and keeps what was typed when it fails. -->
<script lang="ts" generics="Result">
  import type { Snippet } from "svelte";
  import { Attempt } from "./attempt.svelte";
  import Button from "./Button.svelte";
  import Dialog from "./Dialog.svelte";
  import Failure from "./Failure.svelte";

  interface Props {
    title: string;
    /** The button's words, and those that it has while the action runs. */
    action?: string;
    busy?: string;
    /** The action destroys something. */
    danger?: boolean;
    /** Off while the form is not complete. */
    ready?: boolean;
    submit: () => Promise<Result>;
    /** Gets the action's result, or nothing if the user closed the dialog. */
    onclose: (result?: Result) => void;
    children: Snippet;
  }

  let { title, action = "Save", busy, danger, ready = true, submit, onclose, children: fields }: Props = $props();
  const id = $props.id();
  const attempt = new Attempt();

  function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    void attempt.run(async () => onclose(await submit()));
  }
</script>

<Dialog {title} onclose={() => onclose()}>
  <form {id} class="stack" {onsubmit}>{@render fields()}</form>
  <Failure problem={attempt.problem} />
  {#snippet actions()}
    <!-- Closing does not take back an action that has begun. -->
    <Button onclick={() => onclose()}>{attempt.busy ? "Close" : "Cancel"}</Button>
    <Button variant={danger ? "danger" : "primary"} type="submit" form={id} disabled={attempt.busy || !ready}>
      {(attempt.busy && busy) || action}
    </Button>
  {/snippet}
</Dialog>

<style>
  form :global(label:not(.line)) {
    display: grid;
    gap: 4px;
  }
  form :global(textarea) {
    resize: vertical;
  }
</style>

<!-- @component A dialog that is one form. It closes when `submit` succeeds, and keeps what was typed when it fails. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Button from "../design/Button.svelte";
  import Dialog from "../design/Dialog.svelte";
  import { Attempt } from "./attempt.svelte";
  import Failure from "./Failure.svelte";

  interface Props {
    title: string;
    submit: () => Promise<unknown>;
    onclose: () => void;
    children: Snippet;
  }

  let { title, submit, onclose, children: fields }: Props = $props();
  const id = $props.id();
  const saving = new Attempt();

  async function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    if (await saving.run(submit)) onclose();
  }
</script>

<Dialog {title} {onclose}>
  <form {id} class="stack" {onsubmit}>{@render fields()}</form>
  <Failure problem={saving.problem} />
  {#snippet actions()}
    <Button onclick={onclose}>Cancel</Button>
    <Button variant="primary" type="submit" form={id} disabled={saving.busy}>Save</Button>
  {/snippet}
</Dialog>

<style>
  form :global(label) {
    display: grid;
    gap: 4px;
  }
</style>

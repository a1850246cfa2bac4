<script lang="ts">
  import { Attempt } from "../agents/attempt.svelte";
  import Failure from "../agents/Failure.svelte";
  import { call, type PlanUndo } from "../api";
  import Button from "../design/Button.svelte";
  import Dialog from "../design/Dialog.svelte";
  import { Reading } from "./reading.svelte";
  import { getOpenSession } from "./review.svelte";
  import UndoList, { mayUndo } from "./UndoList.svelte";
  import { nameOf } from "./wording";

  let { request, onclose }: { request: PlanUndo; onclose: () => void } = $props();

  const { review } = getOpenSession();
  const plan = new Reading(() => call("plan_undo", request));
  const undoing = new Attempt();
  const name = $derived(nameOf(request.stretch));
  const title = $derived.by(() => {
    if (request.paths) return `Undo this file's changes in ${name}?`;
    return request.stretch.type === "undo" ? `Take back ${name}?` : `Undo ${name}?`;
  });
  let confirmed = $state(false);

  async function undo() {
    const number = await call("undo_changes", { ...request, confirmed });
    // What the undo did, with the button that takes it back. After one file, the review of the others goes on.
    if (!request.paths) review.show({ type: "undo", number });
    onclose();
  }
</script>

<Dialog {title} {onclose}>
  {#if plan.value}
    <UndoList files={plan.value} bind:confirmed />
    <p class="muted small">
      Commits and the index stay as they are. The agent is told, and you can take the undo back.
    </p>
  {:else if !plan.problem}
    <p class="muted">Comparing the files…</p>
  {/if}
  <Failure problem={undoing.problem ?? plan.problem} />
  {#snippet actions()}
    <Button onclick={onclose}>Cancel</Button>
    <Button
      variant="primary"
      disabled={undoing.busy || !mayUndo(plan.value, confirmed)}
      onclick={() => undoing.run(undo)}
    >
      Undo
    </Button>
  {/snippet}
</Dialog>

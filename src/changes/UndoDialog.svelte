<script lang="ts">
  import { call, type PlanUndo } from "../api";
  import Failure from "../design/Failure.svelte";
  import FormDialog from "../design/FormDialog.svelte";
  import { Reading } from "../design/reading.svelte";
  import { getOpenSession } from "./review.svelte";
  import UndoList, { mayUndo } from "./UndoList.svelte";
  import { nameOf } from "./wording";

  let { request, onclose }: { request: PlanUndo; onclose: () => void } = $props();

  const { review } = getOpenSession();
  const plan = new Reading(() => call("plan_undo", request));
  const name = $derived(nameOf(request.stretch));
  const title = $derived.by(() => {
    if (request.paths) return `Undo this file's changes in ${name}?`;
    return request.stretch.type === "undo" ? `Take back ${name}?` : `Undo ${name}?`;
  });
  let confirmed = $state(false);

  async function submit() {
    const number = await call("undo_changes", { ...request, confirmed });
    // What the undo did, with the button that takes it back. After one file, the review of the others goes on.
    if (!request.paths) review.show({ type: "undo", number });
  }
</script>

<FormDialog {title} action="Undo" ready={mayUndo(plan.value, confirmed)} {submit} {onclose}>
  {#if plan.value}
    <UndoList files={plan.value} bind:confirmed />
    <p class="muted small">
      Commits and the index stay as they are. The agent is told, and you can take the undo back.
    </p>
  {:else if !plan.problem}
    <p class="muted">Comparing the files…</p>
  {/if}
  <Failure problem={plan.problem} />
</FormDialog>

<script lang="ts">
  import ShieldQuestion from "@lucide/svelte/icons/shield-question-mark";
  import { call, toProblem, type Answer, type OpenRequest, type Problem, type SessionId } from "../api";
  import Button from "../design/Button.svelte";
  import Callout from "../design/Callout.svelte";
  import { firstClick } from "../design/clicks";
  import QuestionDetail from "./QuestionDetail.svelte";
  import QuestionForm from "./QuestionForm.svelte";

  let { sessionId, request }: { sessionId: SessionId; request: OpenRequest } = $props();

  let answering = $state(false);
  let problem = $state.raw<Problem | null>(null);

  async function give(answer: Answer) {
    answering = true;
    problem = null;
    try {
      await call("answer_request", { sessionId, requestId: request.id, answer });
    } catch (thrown) {
      problem = toProblem(thrown);
      answering = false;
    }
  }
</script>

<div class="request stack" role="group" aria-label="Request: {request.title}">
  <div class="title">
    <ShieldQuestion size={16} aria-hidden="true" />
    <h2 class="verbatim grow">{request.title}</h2>
    {#if request.helper}<span class="asker muted small truncate">Asked by {request.helper}</span>{/if}
  </div>
  <QuestionDetail question={request} />
  {#if problem}<Callout message={problem.message} detail={problem.detail} />{/if}
  <fieldset class={{ choices: !request.form }} disabled={answering}>
    {#if request.form}
      <QuestionForm fields={request.form} onanswer={give} />
    {:else}
      <div class="line wrap">
        {#each request.options as { id, name, kind }, index (index)}
          <Button
            variant={kind === "allow_once" ? "primary" : "plain"}
            onclick={firstClick(() => give({ type: "option", id }))}
          >
            {name}
          </Button>
        {/each}
      </div>
    {/if}
  </fieldset>
</div>

<style>
  .request {
    --lines-height: 26vh;
    gap: 8px;
    padding: 12px;
    border: 1px solid color-mix(in srgb, var(--warning) 55%, var(--border));
    border-radius: var(--radius-card);
    background: var(--bg-field);
  }
  .title {
    display: flex;
    gap: 8px;
    line-height: 20px;
  }
  .title > :global(svg) {
    margin-top: 2px;
    color: var(--warning);
  }
  .choices {
    position: sticky;
    bottom: 0;
    margin-block: -8px;
    padding-block: 8px;
    background: var(--bg-field);
  }
  .asker {
    max-width: 45%;
  }
</style>

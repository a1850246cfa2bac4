<script lang="ts">
  import AgentFix from "../agents/AgentFix.svelte";
  import { setUpOn } from "../agents/setup.svelte";
  import { call, toProblem, type Nudge, type Problem, type SessionSummary } from "../api";
  import Button from "../design/Button.svelte";
  import Callout from "../design/Callout.svelte";

  let { session, nudge }: { session: SessionSummary; nudge: Nudge } = $props();
  setUpOn(() => session.remote?.machine ?? null);

  let resuming = $state(false);
  let refusal = $state.raw<Problem | null>(null);
  const problem = $derived(refusal ?? nudge.problem);
  const needsFix = $derived(problem?.code === "signed_out" || problem?.code === "agent_missing");
  const message = $derived(
    problem && !nudge.text.includes(problem.message) ? `${nudge.text}\n${problem.message}`.trim() : nudge.text,
  );

  async function resume() {
    resuming = true;
    try {
      await call("resume_session", { sessionId: session.id, confirmed: problem?.code === "needs_confirmation" });
      refusal = null;
    } catch (thrown) {
      refusal = toProblem(thrown);
    }
    resuming = false;
  }
</script>

<section aria-label="Nudge">
  <Callout level={problem ? "warning" : "info"} {message} detail={problem?.detail}>
    <div class="line wrap">
      {#if problem}<AgentFix agent={session.agent} {problem} onready={resume} />{/if}
      <Button variant={needsFix ? "plain" : "primary"} disabled={resuming} onclick={resume}>{nudge.action}</Button>
    </div>
  </Callout>
</section>

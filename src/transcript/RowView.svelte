<!-- @component Every kind of row but Markdown, which is drawn piece by piece. -->
<script lang="ts">
  import Brain from "@lucide/svelte/icons/brain";
  import CircleHelp from "@lucide/svelte/icons/circle-question-mark";
  import ShieldQuestion from "@lucide/svelte/icons/shield-question-mark";
  import type { RequestState, Row } from "../api";
  import RetryButton from "../changes/RetryButton.svelte";
  import Badge, { type Tone } from "../design/Badge.svelte";
  import Callout from "../design/Callout.svelte";
  import CommandCard from "../output/CommandCard.svelte";
  import QuestionDetail from "../requests/QuestionDetail.svelte";
  import PlainText from "../virtual/PlainText.svelte";
  import FooterRow from "./FooterRow.svelte";
  import PlanRow from "./PlanRow.svelte";
  import Step from "./Step.svelte";
  import ToolRow from "./ToolRow.svelte";
  import type { Transcript } from "./transcript.svelte";
  import UserRow from "./UserRow.svelte";

  let { row, transcript }: { row: Row; transcript: Transcript } = $props();

  const REQUEST_TONES: Record<RequestState, Tone> = {
    open: "warning",
    allowed: "neutral",
    answered: "neutral",
    denied: "danger",
    withdrawn: "neutral",
  };

  const body = $derived(row.body);
  const toggle = $derived({ expanded: transcript.isExpanded(row), ontoggle: () => transcript.toggle(row) });
  const gist = (text: string) => text.slice(0, 200).replace(/[*_`#]/g, "");
</script>

{#if body.type === "user"}
  <UserRow sessionId={transcript.sessionId} text={row.text} attachments={body.attachments} {...toggle}>
    <RetryButton {row} />
  </UserRow>
{:else if body.type === "thought"}
  <Step icon={Brain} title="Thought" hint={toggle.expanded ? "" : gist(row.text)} {...toggle} />
{:else if body.type === "work" && body.folded > 0}
  <Step title={row.text} {...toggle} />
{:else if body.type === "tool" && body.command}
  <div class="block">
    <CommandCard sessionId={transcript.sessionId} {row} tool={body} card={body.command} {...toggle} />
  </div>
{:else if body.type === "tool"}
  <ToolRow sessionId={transcript.sessionId} title={row.text} tool={body} {...toggle} />
{:else if body.type === "plan"}
  <div class="block"><PlanRow entries={body.entries} /></div>
{:else if body.type === "request"}
  {const { question } = $derived(body)}
  {const hasDetail = $derived(question.description || question.command || question.content.length > 0)}
  <Step icon={ShieldQuestion} title={question.title} hint={body.helper} {...hasDetail ? toggle : {}}>
    {#snippet status()}
      <Badge
        text={body.outcome || (body.state === "open" ? "Waiting for you" : body.state)}
        tone={REQUEST_TONES[body.state]}
      />
    {/snippet}
    <QuestionDetail {question} />
  </Step>
{:else if body.type === "notice"}
  <div class="block"><Callout level={body.level} message={row.text} detail={body.detail} announce={false} /></div>
{:else if body.type === "unknown"}
  <Step icon={CircleHelp} title={row.text || "An update that Holdfast does not know"} {...toggle}>
    <div class="card"><PlainText text={body.json} label="The update as it was sent" /></div>
  </Step>
{:else if body.type === "footer"}
  <FooterRow {row} footer={body} {transcript} />
{/if}

<style>
  .block {
    padding-block: 5px;
  }
</style>

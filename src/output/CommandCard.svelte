<script lang="ts">
  import type { CommandCard, Row, SessionId, ToolCard, ToolStatus } from "../api";
  import Badge, { type Tone } from "../design/Badge.svelte";
  import Button from "../design/Button.svelte";
  import Ticking from "../design/Ticking.svelte";
  import { nowBySecond } from "../format/clock";
  import { duration, ticking } from "../format/time";
  import PlainText from "../virtual/PlainText.svelte";
  import CopyOutput from "./CopyOutput.svelte";
  import OutputLines from "./OutputLines.svelte";
  import WholeOutput from "./WholeOutput.svelte";

  interface Props {
    sessionId: SessionId;
    row: Row;
    tool: ToolCard;
    card: CommandCard;
    expanded: boolean;
    ontoggle: () => void;
  }

  let { sessionId, row, tool, card, expanded, ontoggle }: Props = $props();

  const TONES: Record<ToolStatus, Tone> = {
    pending: "neutral",
    running: "accent",
    completed: "success",
    failed: "danger",
    stopped: "neutral",
    ended_with_session: "warning",
  };
  const SHORT_COMMAND = 200;

  const { lines, start } = $derived(card.output);
  const command = $derived(card.command || row.text);
  const longCommand = $derived(command.length > SHORT_COMMAND || command.includes("\n"));
  const hasMore = $derived(longCommand || (lines[0]?.position ?? start) > start);
  const time = $derived.by(() => {
    const ms = (card.endedAt ?? (tool.status === "running" ? nowBySecond() : row.createdAt)) - row.createdAt;
    if (card.endedAt !== null) return ms >= 1000 && duration(ms);
    // A task's seconds are counted in the tray.
    return ms >= (tool.task ? 60_000 : 1000) && ticking(ms);
  });
  const explanation = $derived(tool.content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n"));
</script>

<div class="card" role="group" aria-label="Command: {command.slice(0, SHORT_COMMAND)}">
  <div class="head line wrap">
    <code class="verbatim grow" title={tool.description}>
      {longCommand ? `${command.slice(0, SHORT_COMMAND).split("\n")[0]} …` : command}
    </code>
    <div class="facts line">
      <Badge text={card.badge} tone={card.exitCode ? "danger" : TONES[tool.status]} />
      {#if time}<span class="muted small"><Ticking text={time} /></span>{/if}
      {#if hasMore || expanded}
        <Button variant="quiet" aria-expanded={expanded} onclick={ontoggle}>
          {expanded ? "Show less" : "Show all"}
        </Button>
      {/if}
      {#if lines.length > 0}<CopyOutput {sessionId} row={row.id} />{/if}
    </div>
  </div>
  {#if expanded}
    {#if longCommand}<div class="command"><PlainText text={command} label="Whole command" /></div>{/if}
    {#key tool.status === "pending"}<WholeOutput {sessionId} row={row.id} tail={lines} />{/key}
  {:else if lines.length > 0}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
    <div class="tail mono" role="group" aria-label="Output" tabindex="0"><OutputLines {lines} /></div>
  {/if}
  {#if explanation}<div class="explanation muted"><PlainText text={explanation} label="Explanation" /></div>{/if}
</div>

<style>
  .head {
    gap: 0 8px;
    padding: 3px 6px 3px 12px;
    background: var(--bg-raised);
  }
  code {
    min-width: 50%;
    padding-block: 4px;
  }
  .facts {
    gap: 6px;
    min-height: 26px;
    margin-left: auto;
  }
  .tail {
    padding-block: 8px;
    overflow-x: auto;
    outline-offset: -2px;
  }
  .command {
    border-bottom: 1px solid var(--border);
  }
  .explanation {
    border-top: 1px solid var(--border);
  }
</style>

<script lang="ts">
  import type { SessionSummary } from "../api";
  import { sessionHref, shownSession } from "../app/route";
  import Dot from "../design/Dot.svelte";
  import { nowByMinute } from "../format/clock";
  import { age } from "../format/time";

  let { session }: { session: SessionSummary } = $props();
</script>

<a href={sessionHref(session.id)} tabindex="-1" aria-current={shownSession() === session.id ? "page" : undefined}>
  <Dot activity={session.activity} />
  <span class={["truncate", { unread: session.unread }]} title={session.title}>{session.title}</span>
  <span class="end muted small">{age(nowByMinute() - session.updatedAt)}</span>
  <span class="status muted small truncate {session.activity} {session.status}">
    {session.statusLine || session.agentName}
  </span>
  {#if session.unread}<span class="end mark" role="img" aria-label="Unread"></span>{/if}
</a>

<style>
  a {
    display: grid;
    grid-template-columns: 8px minmax(0, 1fr) auto;
    align-items: center;
    gap: 0 8px;
    margin: 1px 10px;
    padding: 6px 8px;
    border-radius: 8px;
    color: inherit;
    line-height: 19px;
    text-decoration: none;
  }
  a:hover,
  a[aria-current] {
    background: var(--bg-hover);
  }
  .unread {
    font-weight: 600;
  }
  .status {
    grid-column: 2;
  }
  .error {
    color: var(--danger);
  }
  .needs_answer {
    color: var(--warning);
  }
  .end {
    justify-self: end;
  }
  .mark {
    width: 7px;
    height: 7px;
    margin-right: 2px;
    border-radius: 50%;
    background: var(--ansi-4);
  }
</style>

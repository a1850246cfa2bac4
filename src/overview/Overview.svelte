<!-- @component The background work of every session. -->
<script lang="ts">
  import { sessionHref } from "../app/route";
  import Screen from "../app/Screen.svelte";
  import Dot from "../design/Dot.svelte";
  import Empty from "../design/Empty.svelte";
  import { pathEnd } from "../format/paths";
  import { withMachine } from "../machines/names";
  import { sessionList } from "../sessions/list.svelte";
  import CapLeft from "../tray/CapLeft.svelte";
  import TaskList from "../tray/TaskList.svelte";

  // By creation, so that a Stop does not move while the user reaches for it.
  const working = $derived(
    sessionList.sessions.filter(({ id }) => sessionList.holds.has(id)).sort((a, b) => a.createdAt - b.createdAt),
  );
</script>

<Screen title="Background work">
  {#each working as session (session.id)}
    {const hold = $derived(sessionList.holds.get(session.id))}
    <section class="card" aria-label={session.title}>
      <div class="head bar wrap">
        <Dot activity={session.activity === "idle" ? "waiting" : session.activity} />
        <a class="truncate" href={sessionHref(session.id)}>{session.title}</a>
        <span class="muted small truncate grow">
          {[withMachine(pathEnd(session.project ?? session.cwd), session), session.statusLine]
            .filter(Boolean)
            .join(" · ")}
        </span>
        {#if hold?.cap}<CapLeft sessionId={session.id} cap={hold.cap} />{/if}
      </div>
      <TaskList sessionId={session.id} tasks={hold?.tasks ?? []} />
    </section>
  {:else}
    {#if sessionList.loaded}
      <Empty
        title="Nothing is running in the background"
        text="When an agent leaves a build, a server or a helper running, it is listed here with its own Stop."
      />
    {/if}
  {/each}
</Screen>

<style>
  .head {
    row-gap: 0;
    padding-left: 15px;
    background: var(--bg-raised);
  }
  a {
    max-width: 80%;
    margin-left: 3px;
    color: inherit;
    font-weight: 600;
    text-decoration: none;
  }
  a:hover {
    text-decoration: underline;
  }
  .grow {
    min-width: 100px;
  }
</style>

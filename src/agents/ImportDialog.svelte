<!-- @component Sessions made in the agent's own program, to carry on with here. -->
<script lang="ts">
  import { call, type AgentId, type AgentSession } from "../api";
  import { navigate, sessionHref } from "../app/route";
  import { Attempt } from "../design/attempt.svelte";
  import Button from "../design/Button.svelte";
  import Dialog from "../design/Dialog.svelte";
  import Failure from "../design/Failure.svelte";
  import Row from "../design/Row.svelte";

  let { id, name, onclose }: { id: AgentId; name: string; onclose: () => void } = $props();
  const [listing, importing] = [new Attempt(), new Attempt()];
  let sessions = $state.raw<AgentSession[] | null>(null);
  let folder = $state("");

  function list(event?: SubmitEvent) {
    event?.preventDefault();
    sessions = null;
    void listing.read(async () => (sessions = await call("list_agent_sessions", { id, cwd: folder.trim() || null })));
  }
  list();

  const open = (session: AgentSession) =>
    importing.run(async () => {
      const params = { id, cwd: session.cwd, agentSessionId: session.id, title: session.title };
      navigate(sessionHref(session.imported ?? (await call("import_session", params))));
    });

  const when = (time: string) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
</script>

<Dialog title="Import from {name}" wide {onclose}>
  <form class="line" onsubmit={list}>
    <input class="grow" aria-label="Project folder" placeholder="Every project, or a folder" bind:value={folder} />
    <Button type="submit" disabled={listing.busy}>List</Button>
  </form>
  <Failure problem={importing.problem ?? listing.problem} />
  {#if sessions?.length}
    <ul class="card">
      {#each sessions as session (session)}
        {const title = $derived(session.title ?? "Untitled")}
        {const verb = $derived(session.imported ? "Open" : "Import")}
        <Row name={title} code={session.cwd}>
          {#if session.updatedAt}<span class="muted small">{when(session.updatedAt)}</span>{/if}
          <Button label="{verb} {title}" disabled={importing.busy} onclick={() => open(session)}>{verb}</Button>
        </Row>
      {/each}
    </ul>
  {:else if sessions}
    <p class="muted">{name} lists no sessions. Some agents list only one project's, so try a folder.</p>
  {:else if listing.busy}
    <p class="muted" role="status">Asking {name} for its sessions…</p>
  {/if}
</Dialog>

<style>
  ul {
    flex: none;
  }
</style>

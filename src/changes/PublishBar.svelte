<!-- @component The branch, and the buttons that take its work further. One that cannot work says why. -->
<script lang="ts">
  import GitBranch from "@lucide/svelte/icons/git-branch";
  import { call, type Outcome, type SessionSummary, type Worktree } from "../api";
  import { Attempt } from "../design/attempt.svelte";
  import Button from "../design/Button.svelte";
  import Failure from "../design/Failure.svelte";
  import Link from "../design/Link.svelte";
  import { Reading } from "../design/reading.svelte";
  import CommitDialog from "./CommitDialog.svelte";
  import PullRequestDialog from "./PullRequestDialog.svelte";
  import RemoveWorktree from "./RemoveWorktree.svelte";
  import { getOpenSession } from "./review.svelte";
  import { counted } from "./wording";

  let { session, worktree }: { session: SessionSummary; worktree: Worktree | null } = $props();

  const { id: sessionId, review } = getOpenSession();
  const reading = new Reading(() => {
    void review.revision;
    return call("get_publishing", { sessionId });
  });
  const pushing = new Attempt();
  let dialog = $state<"commit" | "pull request" | null>(null);
  let outcome = $state.raw<Outcome | null>(null);

  function onclose(done: Outcome | null = null) {
    [dialog, outcome, pushing.problem] = [null, done, null];
  }

  function show(wanted: typeof dialog) {
    dialog = wanted;
    review.refresh();
  }

  function push() {
    outcome = null;
    return pushing.run(async () => onclose(await call("push_changes", { sessionId })));
  }
</script>

{#if reading.value}
  {const { branch, uncommitted, unpushed, cannotCommit, cannotPush, cannotOpenPullRequest } = $derived(reading.value)}
  {const facts = $derived([
    uncommitted.length > 0 ? `${uncommitted.length} uncommitted` : "all committed",
    unpushed > 0 && `${counted(unpushed, "commit")} to push`,
  ])}
  <div class="publish stack" role="group" aria-label="Repository">
    <Failure problem={pushing.problem} />
    <div class="line wrap">
      <span class="branch line small grow">
        <GitBranch size={13} aria-hidden="true" />
        <span class="truncate" title={branch}>{branch ?? "No branch"}</span>
        <span class="muted facts">{facts.filter(Boolean).join(" · ")}</span>
      </span>
      <span class="line buttons">
        <Button disabled={!!cannotCommit || uncommitted.length === 0} onclick={() => show("commit")}>Commit</Button>
        <Button disabled={!!cannotPush || pushing.busy} onclick={push}>{pushing.busy ? "Pushing…" : "Push"}</Button>
        <Button disabled={!!cannotOpenPullRequest} onclick={() => show("pull request")}>Open pull request</Button>
        {#if worktree}<RemoveWorktree {sessionId} {worktree} onremoved={() => review.refresh()} />{/if}
      </span>
    </div>
    {#each new Set([cannotCommit, cannotPush, cannotOpenPullRequest].filter(Boolean)) as reason (reason)}
      <p class="muted small verbatim">{reason}</p>
    {/each}
    <p class={["small verbatim", { "visually-hidden": !outcome }]} role="status">
      {outcome?.text}
      {#if outcome?.link}<Link href={outcome.link}>{outcome.link}</Link>{/if}
    </p>
  </div>
  {#if dialog === "commit"}
    <CommitDialog {session} {uncommitted} {onclose} />
  {:else if dialog === "pull request"}
    <PullRequestDialog {session} publishing={reading.value} {onclose} />
  {/if}
{:else if reading.problem?.detail}
  <div class="publish"><Failure problem={reading.problem} /></div>
{/if}

<style>
  .publish {
    flex: none;
    gap: 6px;
    padding: 10px 10px 10px 14px;
    border-top: 1px solid var(--border);
  }
  .branch {
    flex-basis: 220px;
    gap: 6px;
  }
  .facts {
    flex: none;
  }
  .buttons {
    gap: 6px;
  }
</style>

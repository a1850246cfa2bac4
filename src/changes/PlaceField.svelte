<!-- @component Whether a new session starts in the folder itself, in a worktree, or behind a session at work there. -->
<script lang="ts" module>
  import type { CreateSession, SessionSummary } from "../api";

  export type Placement = Pick<CreateSession, "worktree" | "behind">;
</script>

<script lang="ts">
  let { folder, sessions }: { folder: string; sessions: SessionSummary[] } = $props();

  const id = $props.id();
  const busy = $derived(
    sessions.filter(
      ({ cwd, status }) => cwd === folder.replace(/(.)\/+$/, "$1") && (status === "running" || status === "queued"),
    ),
  );
  let picked = $state("here");
  let branch = $state("");
  // The session to wait for may settle meanwhile.
  const choice = $derived(picked === "worktree" || busy.some((session) => session.id === picked) ? picked : "here");

  export function placement(): Placement {
    if (choice === "worktree") return { worktree: { branch: branch.trim() || null } };
    return choice === "here" ? {} : { behind: choice };
  }
</script>

<div class="field stack">
  <label class="caption" for={id}>Where</label>
  <div class="line wrap">
    <select {id} class="grow" bind:value={() => choice, (value) => (picked = value)}>
      <option value="here">In the folder{busy.length > 0 ? ", beside the work that is running" : ""}</option>
      <option value="worktree">In a new git worktree</option>
      {#each busy as session (session.id)}<option value={session.id}>
          In the folder, after “{session.title}”
        </option>{/each}
    </select>
    {#if choice === "worktree"}
      <input class="grow" aria-label="Branch" placeholder="Branch (optional)" spellcheck="false" bind:value={branch} />
    {/if}
  </div>
  {#if choice === "worktree"}
    <p class="muted small">
      It starts from the current commit, on a branch of its own. Uncommitted changes stay behind.
    </p>
  {/if}
</div>

<style>
  .field {
    gap: 6px;
  }
  select,
  input {
    flex-basis: 180px;
    height: 34px;
  }
</style>

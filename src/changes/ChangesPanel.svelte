<script lang="ts">
  import Undo from "@lucide/svelte/icons/undo-2";
  import { call, type ChangesOverview, type PlanUndo, type SessionSummary, type Stretch } from "../api";
  import Button from "../design/Button.svelte";
  import Callout from "../design/Callout.svelte";
  import Empty from "../design/Empty.svelte";
  import { Reading } from "../design/reading.svelte";
  import FileChanges from "./FileChanges.svelte";
  import FileList from "./FileList.svelte";
  import Pane from "./Pane.svelte";
  import PublishBar from "./PublishBar.svelte";
  import { getOpenSession, SESSION } from "./review.svelte";
  import TrustRequests from "./TrustRequests.svelte";
  import UndoDialog from "./UndoDialog.svelte";
  import { counted, nameOf } from "./wording";

  let { session, overview }: { session: SessionSummary; overview: ChangesOverview | null } = $props();

  const { id: sessionId, review, turns } = getOpenSession();
  const { stretch } = $derived(review);
  const changed = new Reading(async () => {
    void review.revision;
    return { name: nameOf(stretch), ...(await call("list_changed_files", { sessionId, stretch })) };
  });

  const listed = $derived(changed.value?.name === nameOf(stretch) ? changed.value : null);
  const files = $derived(listed?.files ?? []);
  let chosen = $state("");
  const file = $derived(files.find(({ path }) => path === chosen) ?? files[0]);
  const stretches = $derived.by(() => {
    const all = [SESSION, ...(overview?.stretches.map((changed) => changed.stretch).reverse() ?? []), stretch];
    return new Map(all.map((each) => [nameOf(each), each]));
  });
  let undo = $state.raw<PlanUndo | null>(null);

  function labelOf(each: Stretch): string {
    if (each.type === "since") return "Whole session";
    if (each.type === "undo") return `Undo ${each.number}`;
    const preview = turns.list.find(({ number }) => number === each.number)?.preview;
    return `Turn ${each.number}${preview ? `: ${preview}` : ""}`;
  }
</script>

<Pane label="Changes" wide>
  {#snippet head()}
    <select
      class="truncate"
      aria-label="Changes of"
      value={nameOf(stretch)}
      onchange={({ currentTarget }) => review.show(stretches.get(currentTarget.value) ?? SESSION)}
    >
      {#each stretches as [name, each] (name)}<option value={name}>{labelOf(each)}</option>{/each}
    </select>
    <span class="count muted small">{file ? counted(files.length, "file") : ""}</span>
    {#if file}
      <Button icon={Undo} onclick={() => (undo = { sessionId, stretch, paths: null })}>
        {{ since: "Undo all", turn: "Undo turn", undo: "Take back" }[stretch.type]}
      </Button>
    {/if}
  {/snippet}

  <div class="notices stack">
    {#if overview?.problem && !changed.problem}<Callout level="warning" message={overview.problem} />{/if}
    <TrustRequests {session} />
    {#if listed && listed.tooLarge.length > 0}
      <p class="muted small truncate" title={listed.tooLarge.join("\n")}>
        Too large to record: {listed.tooLarge.join(", ")}
      </p>
    {/if}
  </div>
  {#if file}
    <FileList {files} shown={file.path} onshow={(path) => (chosen = path)} />
    {#key file.path}
      <FileChanges {sessionId} {stretch} {file} onundo={() => (undo = { sessionId, stretch, paths: [file.path] })} />
    {/key}
  {:else if changed.problem}
    <Empty title="No changes can be shown" text={[changed.problem.message, changed.problem.detail].join("\n").trim()} />
  {:else if listed}
    <Empty title="No changes" text="Files that the agent or its commands change are listed here, to review or undo." />
  {:else}
    <div class="grow"></div>
  {/if}
  <PublishBar {session} worktree={overview?.worktree ?? null} />
</Pane>

{#if undo}<UndoDialog request={undo} onclose={() => (undo = null)} />{/if}

<style>
  select {
    max-width: 55%;
    padding-block: 3px;
    font-weight: 500;
  }
  .count {
    flex: 1 0 auto;
  }
  .notices {
    flex: none;
    gap: 6px;
    max-height: 40%;
    overflow-y: auto;
  }
  .notices:has(:global(*)) {
    padding: 8px 14px;
    border-bottom: 1px solid var(--border);
  }
</style>

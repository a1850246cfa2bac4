<script lang="ts">
  import type { FileDiff } from "../api";
  import FileLink from "../editor/FileLink.svelte";
  import Lines from "../virtual/Lines.svelte";
  import DiffStat from "./DiffStat.svelte";
  import Highlighted from "./Highlighted.svelte";
  import { parseHunks, SIGNS } from "./hunks";

  let { diff }: { diff: FileDiff } = $props();

  const hunks = $derived(diff.hunks);
  const lines = $derived(parseHunks(hunks));
  const language = $derived(diff.path.split(/[./]/).at(-1) ?? "");
</script>

<div class="card">
  <div class="head line">
    <span class="mono verbatim grow">
      {diff.oldPath ? `${diff.oldPath} → ` : ""}<FileLink location={{ path: diff.path, line: null }}>
        {diff.path}
      </FileLink>
    </span>
    <DiffStat added={diff.added} removed={diff.removed} />
  </div>
  {#if lines.length > 0}
    <Lines {lines} textOf={({ text }) => text} label="Changes to {diff.path}">
      {#snippet children(run)}
        <Highlighted text={run.map((line) => line.text).join("\n")} {language}>
          {#snippet line(index, code)}
            {const { kind, number, text } = $derived(run[index]!)}
            <div class="row {kind}">
              <span class="number">{number}</span>
              <span class="sign">{SIGNS[kind]}</span>
              <span class="verbatim">
                {#if kind === "note"}{text}{:else}{@render code()}{/if}
              </span>
            </div>
          {/snippet}
        </Highlighted>
      {/snippet}
    </Lines>
  {/if}
</div>

<style>
  .head {
    padding: 6px 12px;
    background: var(--bg-raised);
  }
  .row {
    display: grid;
    grid-template-columns: 46px 22px minmax(0, 1fr);
    min-height: 19px;
    padding-right: 12px;
  }
  .number,
  .sign {
    color: var(--text-muted);
    text-align: end;
    user-select: none;
  }
  .sign {
    text-align: center;
  }
  .added {
    background: var(--success-soft);
  }
  .removed {
    background: var(--danger-soft);
  }
  .note {
    color: var(--text-muted);
  }
</style>

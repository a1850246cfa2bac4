<!-- @component All that is kept of a command's output, followed for as long as it is live. -->
<script lang="ts">
  import { call, toProblem, type OutputLine, type Problem, type RowId, type SessionId } from "../api";
  import Callout from "../design/Callout.svelte";
  import Lines from "../virtual/Lines.svelte";
  import { mergeOutput } from "./lines";
  import OutputLines from "./OutputLines.svelte";

  interface Props {
    sessionId: SessionId;
    row: RowId;
    /** Shown until the first read is in. */
    tail?: OutputLine[];
  }

  let { sessionId, row, tail = [] }: Props = $props();

  const PAUSE_MS = 300;
  /** After this much has gone by, the output is read afresh: the host keeps only its head and tail. */
  const MOST_BYTES = 2_000_000;

  let lines = $state.raw<OutputLine[]>([]);
  let phase = $state<"reading" | "live" | "ended">("reading");
  let problem = $state.raw<Problem | null>(null);
  const shown = $derived(phase === "reading" ? tail : lines);
  const source = $derived(`${sessionId}/${row}`);

  async function follow(signal: AbortSignal) {
    let [from, readAfreshAt] = [0, 0];
    while (!signal.aborted) {
      const began = performance.now();
      try {
        const read = await call("read_output", { sessionId, row, from });
        if (signal.aborted) return;
        lines = mergeOutput(lines, from, read);
        problem = null;
        phase = read.live ? "live" : "ended";
        if (!read.live) return;
        if (from === 0) readAfreshAt = read.next + MOST_BYTES;
        from = read.next > readAfreshAt ? 0 : read.next;
      } catch (thrown) {
        problem = toProblem(thrown);
        if (problem.code !== "disconnected") return;
      }
      // A flood makes reads slow. Pausing in proportion leaves most of the time to the user.
      await new Promise((resume) => setTimeout(resume, PAUSE_MS + Math.min(3000, 4 * (performance.now() - began))));
    }
  }

  $effect(() => {
    void source;
    const reading = new AbortController();
    queueMicrotask(() => follow(reading.signal));
    return () => reading.abort();
  });
</script>

{#if shown.length > 0}
  <Lines lines={shown} label="Whole output" follow>
    {#snippet children(run)}<OutputLines lines={run} wrap />{/snippet}
  </Lines>
{:else if !problem}
  <p class="muted small">{{ reading: "Reading…", live: "No output yet.", ended: "It printed nothing." }[phase]}</p>
{/if}
{#if problem}<Callout message={problem.message} detail={problem.detail} />{/if}

<style>
  p {
    padding: 8px 12px;
  }
</style>

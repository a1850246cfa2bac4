export interface Job {
  text: string;
  language: string;
}

export interface Run {
  text: string;
  color?: string;
}

type Deliver = (lines: Run[][]) => void;

/** One job at a time goes to the worker, so that code which changes or leaves the screen meanwhile costs nothing. */
const waiting = new Map<Deliver, Job>();
let running: Deliver | null = null;
let worker: Worker | undefined;

/** The worker and its grammars hold tens of megabytes, so it is let go when it has had nothing to do for this long. */
const IDLE_MS = 10_000;
let idle: ReturnType<typeof setTimeout> | undefined;

function retire() {
  worker?.terminate();
  worker = undefined;
}

function runNext() {
  const [next] = waiting;
  running = next?.[0] ?? null;
  clearTimeout(idle);
  if (!next) return void (idle = setTimeout(retire, IDLE_MS));
  waiting.delete(next[0]);
  if (!worker) {
    worker = new Worker(new URL("./highlight.worker.ts", import.meta.url), { type: "module" });
    worker.onerror = (error) => {
      console.warn("Code is shown without colours", error);
      // It will never answer. The next code that comes gets a new one.
      retire();
      running = null;
    };
    worker.onmessage = ({ data }: MessageEvent<Run[][]>) => {
      running?.(data);
      runNext();
    };
  }
  worker.postMessage(next[1]);
}

/** Returns the function that withdraws the job if it has not begun. */
export function highlight(job: Job, deliver: Deliver): () => void {
  waiting.set(deliver, job);
  if (!running) runNext();
  return () => waiting.delete(deliver);
}

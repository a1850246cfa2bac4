import { connection } from "./connection.svelte";
import { toProblem, type Problem } from "./error";
import type { Event, MachineName, Request, Requests, RowQuery, Topic } from "./generated";
import type { Transport } from "./transport";

type Method = keyof Requests;

/** These carry a message id, so the host takes a second copy as the first. */
const REPEATABLE = new Set<Method>(["create_session", "send_message"]);

const backOffMs = (attempt: number) => Math.min(100 * 2 ** attempt, 3000);
const mayRetry = (problem: Problem) => problem.code === "disconnected" && connection.state !== "refused";

export interface Subscription {
  /** The page arrives as a `rows-page` event. */
  loadRows(query: RowQuery): Promise<null>;
  close(): void;
}

export function createClient(transport: Transport) {
  /** Rejects with a `Problem`. */
  const call = <M extends Method>(method: M, params: Requests[M]["params"]) => callOn(null, method, params);

  /** For a request that names no session, and so does not find its machine by itself. Null is this one. */
  async function callOn<M extends Method>(
    machine: MachineName | null,
    method: M,
    params: Requests[M]["params"],
  ): Promise<Requests[M]["reply"]> {
    const request = { method, params } as Request;
    const routed: Request = machine === null ? request : { method: "on_machine", params: { machine, request } };
    for (let attempt = 0; ; attempt++) {
      try {
        return (await transport.request(routed)) as Requests[M]["reply"];
      } catch (thrown) {
        const problem = toProblem(thrown);
        if (!REPEATABLE.has(method) || !mayRetry(problem)) throw problem;
        await new Promise((resume) => setTimeout(resume, backOffMs(attempt)));
      }
    }
  }

  /** Outlives lost connections: each new one starts with a snapshot. Any other error ends it, and goes to `fail`. */
  function subscribe(topic: Topic, handle: (events: Event[]) => void, fail: (problem: Problem) => void): Subscription {
    let id = 0;
    let attempt = 0;
    let closed = false;
    let release: () => void;

    function open() {
      release = transport.subscribe(topic, (frame) => {
        if (closed) return;
        if (frame.type === "events") {
          id = frame.id;
          attempt = 0;
          connection.state = "connected";
          try {
            handle(frame.events);
          } finally {
            transport.acknowledge(frame.id, frame.batch);
          }
        } else if (frame.type === "error") {
          const problem = toProblem(frame.error);
          // A full disk passes, and meanwhile the session's Stop must stay in reach.
          if (!mayRetry(problem) && problem.code !== "storage") return fail(problem);
          connection.state = "reconnecting";
          connection.cause = problem.message;
          const timer = setTimeout(open, backOffMs(attempt++));
          release = () => clearTimeout(timer);
        }
      });
    }

    open();
    return {
      loadRows: (query) => call("load_rows", { subscription: id, query }),
      close() {
        closed = true;
        release();
      },
    };
  }

  return { call, callOn, subscribe };
}

// An ACP v1 agent with no model. The prompt `LOAD SIZE [RATE]` sends a load, at RATE updates a second or at full speed.
// Given a prompt as its arguments, it plays that to stdout and ends, which is the floor for any client.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { END, LOADS, say } from "./loads.mjs";

/** @typedef {{ sessionId: string, cwd: string, prompt: { text?: string }[] }} Params */

let cwd = process.cwd();
let cancelled = false;

/** @param {object} frame */
async function send(frame) {
  if (!process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...frame })}\n`)) await once(process.stdout, "drain");
}

/**
 * @param {string} sessionId
 * @param {string} prompt
 */
async function play(sessionId, prompt) {
  const [name = "", size, rate] = prompt.split(" ");
  const load = LOADS[name];
  if (!load) throw new Error(`There is no load "${name}". There are: ${Object.keys(LOADS).join(", ")}.`);
  const sendUpdate = (/** @type {object} */ update) =>
    send({ method: "session/update", params: { sessionId, update } });
  let due = performance.now();
  cancelled = false;
  for (const update of load(Number(size), { turn: randomUUID().slice(0, 8), cwd })) {
    if (rate && (due += 1000 / Number(rate)) > performance.now()) await sleep(due - performance.now());
    if (cancelled) return { stopReason: "cancelled" };
    await sendUpdate(update);
  }
  await sendUpdate(say(`\n\n${END} ${prompt}.\n`));
  return { stopReason: "end_turn" };
}

/** @type {Record<string, (params: Params) => unknown>} */
const HANDLERS = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true } }),
  "session/new": (params) => ((cwd = params.cwd), { sessionId: randomUUID() }),
  "session/load": (params) => ((cwd = params.cwd), {}),
  "session/prompt": ({ sessionId, prompt }) => play(sessionId, prompt.at(-1)?.text?.trim() ?? ""),
  "session/cancel"() {
    // This clock is the same in every process.
    if (process.env.CANCEL_LOG) appendFileSync(process.env.CANCEL_LOG, `${process.hrtime.bigint()}\n`);
    cancelled = true;
  },
};

/** @param {string} line */
async function answer(line) {
  const { id, method, params } = JSON.parse(line);
  const respond = (/** @type {object} */ fields) => id !== undefined && method && send({ id, ...fields });
  const handler = HANDLERS[method];
  if (!handler) return respond({ error: { code: -32601, message: "Method not found" } });
  try {
    return respond({ result: await handler(params) });
  } catch (error) {
    return respond({ error: { code: -32603, message: String(error) } });
  }
}

if (process.argv.length > 2) await play(randomUUID(), process.argv.slice(2).join(" "));
else
  createInterface({ input: process.stdin })
    .on("line", answer)
    .on("close", () => process.exit());

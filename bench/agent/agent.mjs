// An ACP v1 agent with no model. The prompt `LOAD SIZE [RATE]` sends a load, at RATE updates a second or at full speed.
// Given a prompt as its arguments, it plays that to stdout and ends, which is the floor for any client.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { END, LOADS, say } from "./loads.mjs";

/** @typedef {{ sessionId: string, cwd: string, prompt: { text?: string }[] }} Params */

/** For a client that stores no transcript: a file of the prompts played to their end, which `session/load` plays again. */
const PROMPT_LOG = process.env.PROMPT_LOG;
/** That client is watched through the display's pixels, in which a solid bar is easy to find. */
const BAR = PROMPT_LOG ? ` ${"█".repeat(24)}` : "";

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
  await sendUpdate(say(`\n\n${END} ${prompt}.${BAR}\n`));
  if (PROMPT_LOG) appendFileSync(PROMPT_LOG, `${JSON.stringify({ sessionId, cwd, title: prompt })}\n`);
  return { stopReason: "end_turn" };
}

/** @returns {{ sessionId: string, cwd: string, title: string }[]} */
function logged() {
  const lines = PROMPT_LOG ? readFileSync(PROMPT_LOG, "utf8").split("\n") : [];
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

/** @type {Record<string, (params: Params) => unknown>} */
const HANDLERS = {
  initialize: () => ({
    protocolVersion: 1,
    agentCapabilities: { loadSession: true, ...(PROMPT_LOG && { sessionCapabilities: { list: {} } }) },
  }),
  "session/new": (params) => ((cwd = params.cwd), { sessionId: randomUUID() }),
  "session/list": () => ({ sessions: logged().reverse() }),
  async "session/load"(params) {
    cwd = params.cwd;
    for (const { sessionId, title } of logged()) if (sessionId === params.sessionId) await play(sessionId, title);
    return {};
  },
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

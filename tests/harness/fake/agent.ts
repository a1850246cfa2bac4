import { createServer, type Socket } from "node:net";
import { fileURLToPath } from "node:url";
import { commandLine } from "../agents.ts";
import { onLines } from "../lines.ts";
import { until } from "../wait.ts";
import { FakeSession } from "./session.ts";

/** Plays a turn, which ends when it returns. It may return a stop reason, or throw for an error response. */
type Turn = (agent: FakeSession) => unknown;
type Handler = (params, process: FakeProcess) => unknown;

const RELAY = fileURLToPath(new URL("relay.mjs", import.meta.url));

/** One run of the fake agent's program. */
export class FakeProcess {
  pid = 0;
  #socket: Socket;
  #nextId = 0;
  #waiting = new Map<number, (result) => void>();

  constructor(socket: Socket) {
    this.#socket = socket;
  }

  /** Anything at all, on the agent's stdout. */
  write(bytes: string | Uint8Array) {
    if (this.#socket.writable) this.#socket.write(bytes);
  }

  send(frame: object) {
    this.write(`${JSON.stringify({ jsonrpc: "2.0", ...frame })}\n`);
  }

  notify(method: string, params: object) {
    this.send({ method, params });
  }

  /** Gives the result, or `{ error }`. */
  request(method: string, params: object) {
    const id = this.#nextId++;
    this.send({ id, method, params });
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }

  answered({ id, result, error }) {
    this.#waiting.get(id)?.(result ?? { error });
  }
}

/** An ACP v1 agent played by the test: quick to start, and able to send frames that no real agent would. */
export class FakeAgent {
  /** For `--agent-command`. The settings know it as `fake`. */
  command: string;
  /** Every frame that Holdfast sent. */
  received: { id?: number; method?: string; params?; result? }[] = [];
  sessions: FakeSession[] = [];
  capabilities: object = { promptCapabilities: { image: true }, sessionCapabilities: { resume: {} } };
  #turns: { words: string; turn: Turn }[] = [{ words: "", turn: (agent) => agent.say("OK.") }];
  #cancels = new Map<string, () => void>();
  #server = createServer((socket) => this.#attend(socket));
  #handlers: Record<string, Handler> = {
    initialize: () => ({ protocolVersion: 1, agentCapabilities: this.capabilities }),
    "session/new": ({ cwd }, process) => ({ sessionId: this.open(process, crypto.randomUUID(), cwd).id }),
    "session/resume": ({ sessionId, cwd }, process) => void this.open(process, sessionId, cwd),
    "session/prompt": (params) => this.#play(params),
    "session/cancel": ({ sessionId }) => this.#cancels.get(sessionId)?.(),
    "_session/async_task/stop": ({ sessionId, asyncTaskId }) => {
      this.#find(sessionId).endTask(asyncTaskId, "stopped");
      return { stopped: true };
    },
  };

  constructor(socketPath: string) {
    this.#server.listen(socketPath);
    this.command = commandLine(process.execPath, RELAY, socketPath);
  }

  /** The turn for a prompt that contains these words. A cancel ends it. Other prompts get "OK." */
  on(words: string, turn: Turn) {
    this.#turns.unshift({ words, turn });
  }

  /** Replaces the answer to a method. A thrown `{ code, message }` becomes the error response. */
  handle(method: string, handler: Handler) {
    this.#handlers[method] = handler;
  }

  /** For a handler of its own that opens a session. */
  open(process: FakeProcess, id: string, cwd: string) {
    this.sessions.push(new FakeSession(process, id, cwd));
    return this.sessions.at(-1)!;
  }

  /** The latest session, once it has had a prompt. */
  async session() {
    await until(() => this.sessions.at(-1)?.prompt);
    return this.sessions.at(-1)!;
  }

  /** The parameters of each call of this method so far. */
  calls(method: string) {
    return this.received.filter((frame) => frame.method === method).map((frame) => frame.params);
  }

  close() {
    this.#server.close();
  }

  #find(id: string) {
    return this.sessions.findLast((session) => session.id === id)!;
  }

  async #play({ sessionId, prompt }) {
    const session = this.#find(sessionId);
    session.prompt = prompt.map((block) => block.text ?? `[${block.type}]`).join("\n");
    const { turn } = this.#turns.find(({ words }) => session.prompt.includes(words))!;
    const cancelled = new Promise((resolve) => this.#cancels.set(sessionId, () => resolve("cancelled")));
    const reason = await Promise.race([turn(session), cancelled]);
    return { stopReason: typeof reason === "string" ? reason : "end_turn" };
  }

  #attend(socket: Socket) {
    const process = new FakeProcess(socket);
    onLines(socket, async (line) => {
      const frame = JSON.parse(line);
      if (frame.pid) return void (process.pid = frame.pid);
      this.received.push(frame);
      if (!frame.method) return process.answered(frame);
      const respond = (fields: object) => "id" in frame && process.send({ id: frame.id, ...fields });
      const handler = this.#handlers[frame.method];
      if (!handler) return respond({ error: { code: -32601, message: "Method not found" } });
      try {
        respond({ result: (await handler(frame.params, process)) ?? {} });
      } catch (error) {
        respond({ error: { code: error.code ?? -32603, message: error.message, data: error.data } });
      }
    });
  }
}

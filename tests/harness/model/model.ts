import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { Gate } from "../wait.ts";
import { anthropic } from "./anthropic.ts";
import { completions } from "./completions.ts";
import { gemini } from "./gemini.ts";
import type { Entry, Provider } from "./provider.ts";
import { responses } from "./responses.ts";
import type { Step } from "./steps.ts";

/** All that the model says before the agent next acts. A function runs when the reply is asked for. */
type Reply = Step | Step[] | (() => Step | Step[]);
type Script = { words: string; forTask: boolean; replies: Reply[] };

/**
 * A model on loopback that says what the test has scripted. The agent, its tools and its shells are real.
 *
 * It is also the agents' proxy for every other address, which it refuses and records.
 */
export class Model {
  url = "";
  /** The chat's requests, oldest first, without those for titles and the like. */
  requests: { conversation: Entry[]; body }[] = [];
  /** Addresses beyond loopback that something tried to reach. */
  refused: string[] = [];
  #scripts: Script[] = [];
  // An idle connection is never closed, since an agent may be reusing it at that very moment.
  #server = createServer({ keepAliveTimeout: 0 }, (request, response) => this.#serve(request, response));

  static async start() {
    const model = new Model();
    model.#server.on("connect", (request, socket) => {
      model.refused.push(request.url!);
      socket.destroy();
    });
    await once(model.#server.listen(0, "127.0.0.1"), "listening");
    model.url = `http://127.0.0.1:${(model.#server.address() as AddressInfo).port}`;
    return model;
  }

  /** The replies, in order, to a prompt that contains these words. After the last, the model says "OK." */
  on(words: string, ...replies: Reply[]) {
    this.#scripts.unshift({ words, forTask: false, replies });
  }

  /** The replies to Claude's notification about the task of this name: its continuation. */
  afterTask(name: string, ...replies: Reply[]) {
    this.#scripts.unshift({ words: name, forTask: true, replies });
  }

  /** What the model was last shown of one side of the chat, as one text. */
  heard(from: Entry["from"] = "user") {
    const entries = this.requests.at(-1)?.conversation.filter((entry) => entry.from === from) ?? [];
    return entries.map((entry) => entry.text).join("\n");
  }

  close() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  /** The newest scripted message picks the script, and the replies since then pick the place in it. */
  #nextReply(conversation: Entry[]): Reply {
    let given = 0;
    for (let at = conversation.length - 1; at >= 0; at--) {
      const { from, text } = conversation[at];
      if (from === "model") {
        if (conversation[at - 1]?.from !== "model") given++;
        continue;
      }
      const forTask = text.includes("<task-notification>");
      // Claude hands a message that arrives mid-turn to the model as a reminder inside the next tool result.
      const said = from === "user" ? text : (/<system-reminder>.*/s.exec(text)?.[0] ?? "");
      const [script] = this.#scripts
        .filter((script) => script.forTask === forTask && said.includes(script.words))
        .sort((a, b) => said.lastIndexOf(b.words) - said.lastIndexOf(a.words));
      if (script) return script.replies[given] ?? "OK.";
    }
    return "OK.";
  }

  async #serve(request: IncomingMessage, response: ServerResponse) {
    const path = request.url!;
    if (!path.startsWith("/")) this.refused.push(path);
    const provider = [anthropic, responses, completions, gemini].find((provider) => provider.serves(path));
    if (!provider || request.method !== "POST") return sendJson(response, 404, {});
    // A cancelled agent can hang up in the middle of its request.
    const body = await json(request).catch((error) => (request.complete ? Promise.reject(error) : undefined));
    if (!body) return;

    const aside = provider.aside(path, body);
    if (typeof aside === "object") return sendJson(response, 200, aside);
    if (aside) return stream(response, provider, body, [aside]);
    const conversation = provider.conversation(body);
    this.requests.push({ conversation, body });
    const reply = this.#nextReply(conversation);
    await stream(response, provider, body, [typeof reply === "function" ? reply() : reply].flat());
  }
}

function sendJson(response: ServerResponse, status: number, body: object) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

async function stream(response: ServerResponse, provider: Provider, body, steps: Step[]) {
  const [first] = steps;
  if (typeof first === "object" && "status" in first) {
    const error = { type: "invalid_request_error", code: first.status, message: first.message };
    return sendJson(response, first.status, { type: "error", error });
  }
  response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
  const writer = provider.reply((data, event) => {
    if (event) response.write(`event: ${event}\n`);
    response.write(`data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`);
  }, body);
  for (const step of steps) {
    if (typeof step === "string") writer.text(step);
    else if (step instanceof Gate) await step.pass();
    else if (step.type === "thought") writer.thought(step.text);
    else if (step.type === "shell") writer.call(provider.shell(step));
    else if (step.type === "tool") writer.call(step);
  }
  writer.end();
  response.end();
}

import type { FakeProcess } from "./agent.ts";

const OPTIONS = [
  { optionId: "allow", name: "Allow", kind: "allow_once" },
  { optionId: "always", name: "Always allow", kind: "allow_always" },
  { optionId: "reject", name: "Reject", kind: "reject_once" },
];

/** The agent's side of one ACP v1 session. It can speak at any time, in a turn or after it. */
export class FakeSession {
  id: string;
  cwd: string;
  process: FakeProcess;
  /** The text of the latest prompt. */
  prompt = "";

  constructor(process: FakeProcess, id: string, cwd: string) {
    this.process = process;
    this.id = id;
    this.cwd = cwd;
  }

  update(sessionUpdate: string, fields: object = {}) {
    this.process.notify("session/update", { sessionId: this.id, update: { sessionUpdate, ...fields } });
  }

  /** Chunks with the same `messageId`, or with none, join into one message. */
  say(text: string, messageId?: string) {
    this.update("agent_message_chunk", { content: { type: "text", text }, messageId });
  }

  think(text: string) {
    this.update("agent_thought_chunk", { content: { type: "text", text } });
  }

  tool(toolCallId: string, fields: object) {
    this.update("tool_call", { toolCallId, title: toolCallId, status: "completed", ...fields });
  }

  updateTool(toolCallId: string, fields: object) {
    this.update("tool_call_update", { toolCallId, ...fields });
  }

  /** A command's card. Follow it with `output` and `exit`. */
  command(id: string, command: string) {
    const terminal = { content: [{ type: "terminal", terminalId: id }], _meta: { terminal_info: { terminal_id: id } } };
    this.tool(id, { title: command, kind: "execute", status: "in_progress", rawInput: { command }, ...terminal });
  }

  output(id: string, data: string) {
    this.updateTool(id, { _meta: { terminal_output_delta: { terminal_id: id, data } } });
  }

  exit(id: string, code: number) {
    const _meta = { terminal_exit: { terminal_id: id, exit_code: code, signal: null } };
    this.updateTool(id, { status: code === 0 ? "completed" : "failed", _meta });
  }

  /** A background shell with its card, both under this id. Its Stop works unless the test handles that itself. */
  startTask(id: string, name: string, fields: object = {}) {
    this.command(id, `./${id}.sh`);
    const task = { asyncTaskId: id, name, taskType: "shell", canStop: true, toolCallId: id };
    this.update("async_task_spawned", { ...task, ...fields });
  }

  endTask(id: string, state = "completed") {
    this.update("async_task_state_update", { asyncTaskId: id, state });
  }

  /** Returns the helper's own session. */
  startHelper(id: string, name: string) {
    this.update("subagent_spawned", { subagentSessionId: id, name, task: name });
    return this.as(id);
  }

  endHelper(id: string, state = "completed") {
    this.update("subagent_state_update", { subagentSessionId: id, state });
  }

  /** Speaks under another session id. */
  as(id: string) {
    return new FakeSession(this.process, id, this.cwd);
  }

  /** Claude's signal of work and rest. Without one, a hold ends by the debounce. */
  state(state: "running" | "idle") {
    const message = { type: "system", subtype: "session_state_changed", state };
    this.process.notify("_claude/sdkMessage", { sessionId: this.id, message });
  }

  /** Asks for a permission, and gives `allow`, `always`, `reject` or `cancelled`. */
  async ask(title: string, fields: object = {}): Promise<string> {
    const toolCall = { toolCallId: crypto.randomUUID(), title, ...fields };
    const params = { sessionId: this.id, toolCall, options: OPTIONS };
    const { outcome } = await this.process.request("session/request_permission", params);
    return outcome.optionId ?? outcome.outcome;
  }
}

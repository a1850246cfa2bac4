import { textsOf, TITLE, uniqueId, type Provider } from "./provider.ts";

/** The Responses API, for Codex. */
export const responses: Provider = {
  serves: (path) => path.endsWith("/responses"),

  conversation: (body) =>
    body.input.flatMap((item) => {
      if (item.type?.endsWith("_output")) return [{ from: "tool", text: textsOf(item.output).join("\n") }];
      if (item.role === "user" || item.type === "agent_message") {
        return textsOf(item.content).map((text) => ({ from: "user", text }));
      }
      const fromModel = item.role === "assistant" || ["function_call", "reasoning"].includes(item.type);
      return fromModel ? [{ from: "model", text: textsOf(item.content).join("") }] : [];
    }),

  // Codex asks for a title, and in its default mode for a review of what it wants to do.
  aside(_path, body) {
    const fields = body.text?.format?.schema?.properties;
    if (fields) return JSON.stringify(fields.outcome ? { outcome: "allow" } : { title: TITLE });
  },

  // Codex has no flag for the background: a command goes there when it outlasts the wait.
  shell: ({ command, name, background, escalate }) => ({
    type: "tool",
    name: "exec_command",
    input: {
      cmd: command,
      yield_time_ms: background ? 250 : 30_000,
      ...(escalate && { sandbox_permissions: "require_escalated", justification: name }),
    },
  }),

  reply(emit) {
    const send = (type: string, fields: object) => emit({ type, ...fields }, type);
    const id = uniqueId("resp");
    let message: { id: string; text: string } | undefined;
    const item = (content: object[]) => ({ type: "message", role: "assistant", id: message!.id, content });
    const finish = (item: object) => send("response.output_item.done", { item });
    const closeMessage = () => {
      if (message) finish(item([{ type: "output_text", text: message.text }]));
      message = undefined;
    };

    send("response.created", { response: { id } });
    return {
      text(delta) {
        if (!message) {
          message = { id: uniqueId("msg"), text: "" };
          send("response.output_item.added", { item: item([]) });
        }
        message.text += delta;
        send("response.output_text.delta", { delta });
      },
      thought(text) {
        closeMessage();
        finish({ type: "reasoning", id: uniqueId("rs"), summary: [{ type: "summary_text", text }] });
      },
      call({ name, namespace, input }) {
        closeMessage();
        finish({ type: "function_call", call_id: uniqueId("call"), name, namespace, arguments: JSON.stringify(input) });
      },
      end() {
        closeMessage();
        const usage = { input_tokens: 1200, output_tokens: 40, total_tokens: 1240 };
        send("response.completed", { response: { id, usage } });
      },
    };
  },
};

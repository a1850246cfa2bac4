import { textsOf, TITLE, uniqueId, type Provider } from "./provider.ts";

const usage = { input_tokens: 1200, output_tokens: 40 };
const message = (model: string) => ({ id: uniqueId("msg"), type: "message", role: "assistant", model, usage });

/** The Messages API, for Claude. */
export const anthropic: Provider = {
  serves: (path) => path.startsWith("/v1/messages"),

  conversation: (body) =>
    body.messages.flatMap(({ role, content }) => {
      if (role === "assistant") return [{ from: "model", text: textsOf(content).join("") }];
      const parts = typeof content === "string" ? [{ text: content }] : content;
      return parts.map((part) =>
        part.type === "tool_result"
          ? { from: "tool", text: textsOf(part.content).join("\n") }
          : { from: "user", text: part.text ?? `[${part.type}]` },
      );
    }),

  aside(path, body) {
    if (path.includes("count_tokens")) return { input_tokens: usage.input_tokens };
    if (!body.stream)
      return { ...message(body.model), content: [{ type: "text", text: "OK." }], stop_reason: "end_turn" };
    if (!body.tools?.length) return JSON.stringify({ title: TITLE });
    // A request for a suggested next prompt carries the whole chat, tools and all.
    if (JSON.stringify(body.messages.at(-1)).includes("[SUGGESTION MODE")) return " ";
  },

  shell: ({ command, name, background }) => ({
    type: "tool",
    name: "Bash",
    input: { command, description: name, ...(background && { run_in_background: true }) },
  }),

  reply(emit, body) {
    const send = (type: string, fields = {}) => emit({ type, ...fields }, type);
    let index = -1;
    let open: string | undefined;
    let stopReason = "end_turn";
    const close = () => open && send("content_block_stop", { index });
    const begin = (block) => {
      close();
      open = block.type;
      send("content_block_start", { index: ++index, content_block: block });
    };
    const add = (delta) => send("content_block_delta", { index, delta });

    send("message_start", { message: { ...message(body.model), content: [], stop_reason: null } });
    return {
      text(text) {
        if (open !== "text") begin({ type: "text", text: "" });
        add({ type: "text_delta", text });
      },
      thought(thinking) {
        begin({ type: "thinking", thinking: "" });
        add({ type: "thinking_delta", thinking });
        add({ type: "signature_delta", signature: "unsigned" });
      },
      call({ name, input }) {
        stopReason = "tool_use";
        begin({ type: "tool_use", id: uniqueId("toolu"), name, input: {} });
        add({ type: "input_json_delta", partial_json: JSON.stringify(input) });
      },
      end() {
        close();
        send("message_delta", { delta: { stop_reason: stopReason }, usage });
        send("message_stop");
      },
    };
  },
};

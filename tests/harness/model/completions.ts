import { textsOf, TITLE, uniqueId, type Provider } from "./provider.ts";

const SPEAKERS = { user: "user", assistant: "model", tool: "tool" };

/** The Chat Completions API, for OpenCode. */
export const completions: Provider = {
  serves: (path) => path.endsWith("/chat/completions"),

  conversation: (body) =>
    body.messages
      .filter(({ role }) => role in SPEAKERS)
      .map(({ role, content }) => ({ from: SPEAKERS[role], text: textsOf(content).join("\n") })),

  aside: (_path, body) => (body.tools?.length ? undefined : TITLE),

  // OpenCode has no background commands, so its models leave one running as a shell user would.
  shell: ({ command, name, background }) => ({
    type: "tool",
    name: "bash",
    input: { command: background ? `${command} > /dev/null 2>&1 &` : command, description: name },
  }),

  reply(emit) {
    const id = uniqueId("chatcmpl");
    let calls = 0;
    const add = (delta: object) => emit({ id, choices: [{ index: 0, delta: { role: "assistant", ...delta } }] });
    return {
      text: (content) => add({ content }),
      thought: (text) => add({ reasoning_content: text }),
      call({ name, input }) {
        const called = { name, arguments: JSON.stringify(input) };
        add({ tool_calls: [{ index: calls++, id: uniqueId("call"), type: "function", function: called }] });
      },
      end() {
        const choices = [{ index: 0, delta: {}, finish_reason: calls ? "tool_calls" : "stop" }];
        emit({ id, choices, usage: { prompt_tokens: 1200, completion_tokens: 40, total_tokens: 1240 } });
        emit("[DONE]");
      },
    };
  },
};

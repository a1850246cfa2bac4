import type { Provider } from "./provider.ts";

const candidate = (part: object, finishReason?: string) => ({
  candidates: [{ content: { role: "model", parts: [part] }, finishReason }],
  usageMetadata: { promptTokenCount: 1200, candidatesTokenCount: 40, totalTokenCount: 1240 },
});

/** The Gemini API. */
export const gemini: Provider = {
  serves: (path) => path.startsWith("/v1beta/models/"),

  conversation: (body) =>
    body.contents.flatMap(({ role, parts }) =>
      parts.map((part) =>
        part.functionResponse
          ? { from: "tool", text: JSON.stringify(part.functionResponse.response) }
          : { from: role === "model" ? "model" : "user", text: part.text ?? "" },
      ),
    ),

  aside(path) {
    if (path.includes(":countTokens")) return { totalTokens: 1200 };
    if (!path.includes(":streamGenerateContent")) return candidate({ text: "{}" }, "STOP");
  },

  shell: ({ command, name, background }) => ({
    type: "tool",
    name: "run_shell_command",
    input: { command, description: name, is_background: background },
  }),

  reply: (emit) => ({
    text: (text) => emit(candidate({ text })),
    thought: (text) => emit(candidate({ text, thought: true })),
    call: ({ name, input }) => emit(candidate({ functionCall: { name, args: input } })),
    end: () => emit(candidate({ text: "" }, "STOP")),
  }),
};

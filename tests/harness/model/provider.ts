import type { Call, Shell } from "./steps.ts";

export type Entry = { from: "user" | "model" | "tool"; text: string };

/** Writes one reply in a provider's streaming format. */
export type ReplyWriter = {
  text(text: string): void;
  thought(text: string): void;
  call(call: Call): void;
  end(): void;
};

export type Emit = (data: object | string, event?: string) => void;

/** One model API, as far as its agent uses it. */
export type Provider = {
  serves(path: string): boolean;
  conversation(body): Entry[];
  /** The answer to a request that is not part of the chat, such as for a title: text to stream, or a whole body. */
  aside(path: string, body): string | object | undefined;
  shell(step: Shell): Call;
  reply(emit: Emit, body): ReplyWriter;
};

export const TITLE = "Scripted chat";

export const uniqueId = (prefix: string) => `${prefix}_${crypto.randomUUID().replaceAll("-", "").slice(0, 20)}`;

/** The texts in a message's content, which is a string or a list of parts. */
export const textsOf = (content): string[] =>
  typeof content === "string" ? [content] : (content ?? []).flatMap((part) => part.text ?? []);

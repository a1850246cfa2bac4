import type { Gate } from "../wait.ts";

export type Call = { type: "tool"; name: string; input: object; namespace?: string };
export type Shell = { type: "shell"; command: string; name: string; background: boolean; escalate: boolean };

/** One part of a model's reply. A string is text, and a gate pauses the stream. */
export type Step =
  | string
  | Gate
  | Call
  | Shell
  | { type: "thought"; text: string }
  | { type: "failure"; status: number; message: string };

export const think = (text: string): Step => ({ type: "thought", text });

/** A call of one of the agent's own tools. */
export const tool = (name: string, input: object, namespace?: string): Step => ({
  type: "tool",
  name,
  input,
  namespace,
});

/** A foreground command, through whichever shell tool the agent has. `escalate` makes Codex ask first. */
export const shell = (command: string, name = command, { escalate = false } = {}): Step => ({
  type: "shell",
  command,
  name,
  background: false,
  escalate,
});

export const background = (command: string, name = command): Step => ({
  type: "shell",
  command,
  name,
  background: true,
  escalate: false,
});

/** A Claude helper in the background. Script it with `model.on(prompt, …)`. */
export const helper = (name: string, prompt: string) =>
  tool("Agent", { description: name, prompt, subagent_type: "general-purpose", run_in_background: true });

/** A Claude monitor: each line that the command prints wakes the agent. */
export const monitor = (command: string, name: string) =>
  tool("Monitor", { command, description: name, timeout_ms: 600_000 });

/** The API refuses the request. It must be the reply's first step. */
export const failure = (message: string, status = 400): Step => ({ type: "failure", status, message });

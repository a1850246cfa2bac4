import { call, type Draft as Prompt } from "../api";
import type { Draft } from "./draft.svelte";

/** Walks through earlier prompts. It starts only from an empty box and ends at an edit, so it never replaces new text. */
export class History {
  #prompts: Prompt[] = [];
  #at = -1;

  constructor(readonly draft: Draft) {}

  get isShowing(): boolean {
    return this.#prompts[this.#at]?.text === this.draft.text;
  }

  /** 1 is older, and -1 newer. */
  async step(by: 1 | -1) {
    const { draft } = this;
    if (!this.isShowing) {
      const prompts = await call("list_prompts", { sessionId: draft.sessionId });
      if (draft.text !== "") return;
      this.#prompts = prompts.filter(({ text }, index) => text !== prompts[index - 1]?.text);
      this.#at = -1;
    }
    this.#at = Math.max(-1, Math.min(this.#at + by, this.#prompts.length - 1));
    const prompt = this.#prompts[this.#at];
    draft.text = prompt?.text ?? "";
    for (const attachment of prompt?.attachments ?? [])
      if (attachment.type === "mention") draft.mention(attachment.path);
  }
}

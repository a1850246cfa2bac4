import { toProblem, type Message, type Problem, type SessionId } from "../api";

/** A message being written. Its text is kept until the host has stored it. */
export class Draft {
  text = $state("");
  sending = $state(false);
  problem = $state.raw<Problem | null>(null);

  get ready(): boolean {
    return !this.sending && this.text.trim() !== "";
  }

  async send(deliver: (message: Message) => Promise<unknown>) {
    if (!this.ready) return;
    const { text } = this;
    this.sending = true;
    this.problem = null;
    try {
      await deliver({ id: crypto.randomUUID(), text, attachments: [] });
      // What was typed in the meantime is the start of the next message.
      if (this.text.startsWith(text)) this.text = this.text.slice(text.length);
    } catch (thrown) {
      this.problem = toProblem(thrown);
    }
    this.sending = false;
  }
}

// eslint-disable-next-line svelte/prefer-svelte-reactivity -- each draft is reactive itself
const drafts = new Map<SessionId | null, Draft>();

/** Null is the first message of a new session. */
export function draftFor(sessionId: SessionId | null): Draft {
  const draft = drafts.get(sessionId) ?? new Draft();
  drafts.set(sessionId, draft);
  return draft;
}

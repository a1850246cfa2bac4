import { call, newId, toProblem, type Attachment, type Message, type Problem, type SessionId } from "../api";
import { upload } from "../attachments/upload";
import { callFor } from "../machines/chosen.svelte";
import { isMentioned } from "./trigger";

const SAVE_EVERY_MS = 250;
const RETRY_MS = 2000;

/** A message being written. The host keeps a copy of it, and it is cleared only once the host has stored the message. */
export class Draft {
  #text = $state("");
  #attachments = $state.raw<Attachment[]>([]);
  #edits = 0;
  #savedEdits = 0;
  #restored = false;
  /** A message that may have arrived in spite of its error. Sent again unchanged, it keeps its id and arrives once. */
  #inDoubt: { id: string; content: string } | null = null;
  #saveTimer: ReturnType<typeof setTimeout> | undefined;

  /** The files that are on their way to the host. */
  uploading = $state.raw<File[]>([]);
  sending = $state(false);
  problem = $state.raw<Problem | null>(null);

  constructor(readonly sessionId: SessionId | null) {}

  get text(): string {
    return this.#text;
  }

  set text(text: string) {
    this.#change(text, this.#attachments);
  }

  get uploads() {
    return this.#attachments.filter((attachment) => attachment.type === "stored");
  }

  get hasContent(): boolean {
    return this.#text.trim() !== "" || this.uploads.length > 0;
  }

  get ready(): boolean {
    return this.hasContent && !this.sending && this.uploading.length === 0;
  }

  /** Takes up the host's copy, which an earlier run or another window has left. */
  async restore() {
    const [edits, unsaved] = [this.#edits, this.#edits !== this.#savedEdits];
    const { text, attachments } = await call("get_draft", { sessionId: this.sessionId });
    if (!unsaved && edits === this.#edits && !this.sending) [this.#text, this.#attachments] = [text, attachments];
    else if (!this.#restored && edits === 0) this.#change(text + this.#text, [...attachments, ...this.#attachments]);
    this.#restored = true;
  }

  async save() {
    const edits = this.#edits;
    if (edits === this.#savedEdits) return;
    try {
      const draft = { text: this.#text, attachments: this.#attachments };
      await call("save_draft", { sessionId: this.sessionId, draft });
      this.#savedEdits = edits;
    } catch (thrown) {
      // The text is still in the box, and the window already says when the host is out of reach.
      console.warn("The draft could not be saved", thrown);
      if (toProblem(thrown).code !== "not_found") this.#saveIn(RETRY_MS);
    }
  }

  async attach(files: File[]) {
    this.problem = null;
    this.uploading = [...this.uploading, ...files];
    for (const file of files) {
      try {
        const stored = await upload(this.sessionId, file);
        this.#change(this.#text, [...this.#attachments, stored]);
      } catch (thrown) {
        this.problem = toProblem(thrown);
      }
      this.uploading = this.uploading.filter((other) => other !== file);
    }
    await this.save();
  }

  async detach(id: string) {
    const rest = this.#attachments.filter((attachment) => attachment.type !== "stored" || attachment.id !== id);
    this.#change(this.#text, rest);
    await this.save();
    await callFor("discard_attachment", { sessionId: this.sessionId, id });
  }

  /** The file goes with the message for as long as the text names it. */
  mention(path: string) {
    const others = this.#attachments.filter((attachment) => attachment.type !== "mention" || attachment.path !== path);
    this.#change(this.#text, [...others, { type: "mention", path }]);
  }

  async send(deliver: (message: Message) => Promise<unknown>) {
    if (!this.ready) return;
    const [text, all] = [this.#text, this.#attachments];
    const attachments = all.filter((attachment) => attachment.type === "stored" || isMentioned(attachment.path, text));
    const content = JSON.stringify([text, attachments]);
    const id = this.#inDoubt?.content === content ? this.#inDoubt.id : newId();
    this.sending = true;
    this.problem = null;
    try {
      await deliver({ id, text, attachments });
      this.#inDoubt = null;
      // What was typed or attached in the meantime is the start of the next message.
      const typedSince = this.#text.startsWith(text) ? this.#text.slice(text.length) : this.#text;
      const attachedSince = this.#attachments.filter((attachment) => !all.includes(attachment));
      this.#change(typedSince, attachedSince);
      void this.save();
    } catch (thrown) {
      this.problem = toProblem(thrown);
      if (["unreachable", "storage"].includes(this.problem.code)) this.#inDoubt = { id, content };
    }
    this.sending = false;
  }

  #change(text: string, attachments: Attachment[]) {
    [this.#text, this.#attachments] = [text, attachments];
    this.#edits++;
    this.#saveIn(SAVE_EVERY_MS);
  }

  #saveIn(ms: number) {
    if (this.#saveTimer !== undefined) return;
    this.#saveTimer = setTimeout(() => {
      this.#saveTimer = undefined;
      void this.save();
    }, ms);
  }
}

// eslint-disable-next-line svelte/prefer-svelte-reactivity -- each draft is reactive itself
const drafts = new Map<SessionId | null, Draft>();

/** Null is the first message of a new session. */
export function draftFor(sessionId: SessionId | null): Draft {
  const draft = drafts.get(sessionId) ?? new Draft(sessionId);
  drafts.set(sessionId, draft);
  return draft;
}

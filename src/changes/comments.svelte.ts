import type { Message, SessionId } from "../api";

/** A line of one version of a file. */
export interface Place {
  path: string;
  line: number;
  removed: boolean;
  code: string;
}

export interface Comment extends Place {
  text: string;
}

const LONGEST_QUOTE = 200;

export const samePlace = (a: Place, b: Place) =>
  a.path === b.path && a.line === b.line && a.removed === b.removed && a.code === b.code;

function asPrompt(comments: Comment[]): string {
  const one = ({ path, line, removed, code, text }: Comment) =>
    `${path}:${line}${removed ? " (a removed line)" : ""}\n> ${code.trim().slice(0, LONGEST_QUOTE)}\n${text}`;
  return ["My comments on the changes:", ...comments.map(one)].join("\n\n");
}

/** The comments on a session's diffs that wait for its next message. They survive a reload. */
export class Comments {
  list = $state.raw<Comment[]>([]);
  /** The one being written. */
  editing = $state<Comment | null>(null);
  readonly #key: string;

  constructor(sessionId: SessionId) {
    this.#key = `comments ${sessionId}`;
    this.#load();
    addEventListener("storage", ({ key }) => key === this.#key && this.#load());
  }

  at(place: Place): Comment | undefined {
    return this.list.find((comment) => samePlace(comment, place));
  }

  /** Keeps the one that was being written. */
  edit(place: Place) {
    this.save();
    this.editing = { ...place, text: this.at(place)?.text ?? "" };
  }

  save() {
    const edited = this.editing && { ...this.editing, text: this.editing.text.trim() };
    this.editing = null;
    if (!edited) return;
    const others = this.list.filter((comment) => !samePlace(comment, edited));
    this.#store(edited.text ? [...others, edited] : others);
  }

  remove(comments: Comment[]) {
    this.#store(this.list.filter((comment) => !comments.includes(comment)));
  }

  /** They go with the message, and are cleared once the host has it. A slash command leaves them for the next. */
  async sendWith(message: Message, deliver: (message: Message) => Promise<unknown>) {
    this.save();
    const comments = message.text.startsWith("/") ? [] : this.list;
    if (comments.length === 0) return deliver(message);
    await deliver({ ...message, text: [message.text.trim(), asPrompt(comments)].filter(Boolean).join("\n\n") });
    this.remove(comments);
  }

  #load() {
    this.list = JSON.parse(localStorage.getItem(this.#key) ?? "[]") as Comment[];
  }

  #store(list: Comment[]) {
    this.list = list;
    if (list.length > 0) localStorage.setItem(this.#key, JSON.stringify(list));
    else localStorage.removeItem(this.#key);
  }
}

// eslint-disable-next-line svelte/prefer-svelte-reactivity -- each entry is reactive itself
const bySession = new Map<SessionId, Comments>();

export function commentsFor(sessionId: SessionId): Comments {
  const comments = bySession.get(sessionId) ?? new Comments(sessionId);
  bySession.set(sessionId, comments);
  return comments;
}

import { toProblem, type SessionId, type SlashCommand } from "../api";
import { fittest } from "../search/matching";
import { callFor } from "../machines/chosen.svelte";
import type { Trigger } from "./trigger";

export interface Suggestion {
  label: string;
  detail: string;
  /** What takes the trigger's place in the text. */
  text: string;
  /** The absolute path of a file or folder. */
  path?: string;
}

export function commandSuggestions(commands: SlashCommand[], query: string): Suggestion[] {
  return fittest(commands, query, ({ name }) => name).map(({ name, hint, description }) => ({
    label: `/${name}${hint ? ` ${hint}` : ""}`,
    detail: description,
    text: `/${name} `,
  }));
}

/** The files for the `@` being typed. The host answers from its listing at once, and again when it has looked anew. */
export class FileSuggestions {
  items = $state.raw<Suggestion[]>([]);
  /** What to say while there is no item. */
  note = $state("");
  /** Settles once the items are those of the latest query. */
  settled: Promise<unknown> = Promise.resolve();
  #wanted: { cwd: string; query: string } | null = null;

  constructor(readonly sessionId: SessionId | null) {}

  follow(cwd: string, trigger: Trigger | null) {
    const opens = this.#wanted === null;
    this.#wanted = trigger?.sign === "@" ? { cwd, query: trigger.query } : null;
    if (opens) [this.items, this.note] = [[], cwd ? "Looking for files…" : "Choose a folder to mention its files."];
    if (!cwd) return;
    this.settled = this.#ask(false);
    if (opens) void this.settled.then(() => this.#ask(true)).then(() => this.#ask(false));
  }

  async #ask(rescan: boolean) {
    const wanted = this.#wanted;
    if (!wanted) return;
    try {
      const { root, paths } = await callFor("find_files", { sessionId: this.sessionId, ...wanted, rescan });
      if (wanted !== this.#wanted) return;
      this.note = "No file matches.";
      this.items = paths.map((path) => {
        const nameAt = path.lastIndexOf("/", path.length - 2) + 1;
        return { label: path.slice(nameAt), detail: path.slice(0, nameAt), text: `@${path} `, path: `${root}/${path}` };
      });
    } catch (thrown) {
      if (wanted === this.#wanted) [this.items, this.note] = [[], toProblem(thrown).message];
    }
  }
}

import { call, type FoundText, type RowId, type SearchHit } from "../api";
import { navigate, sessionHref } from "../app/route";
import type { Transcript } from "../transcript/transcript.svelte";

/** A search hit that waits for its transcript to be shown. */
export const sought = $state<{ hit: SearchHit | null }>({ hit: null });

export function goToHit(hit: SearchHit) {
  sought.hit = hit;
  navigate(sessionHref(hit.sessionId, hit.helper));
}

/** The matches of a text in one transcript, loaded or not. */
export class Find {
  /** The text that `matches` are for. */
  text = $state("");
  matches = $state.raw<FoundText[]>([]);
  more = $state(false);
  at = $state(-1);
  /** Settles once the matches are those of the latest text. */
  settled: Promise<unknown> = Promise.resolve();
  #wanted = { text: "", upTo: null as RowId | null };
  #from: RowId = Infinity;

  constructor(readonly transcript: Transcript) {}

  get current(): FoundText | undefined {
    return this.matches[this.at];
  }

  /** Starts at the match in `row`, or else at the first from the reader's place on. Says whether it is still wanted. */
  async look(text: string, row: RowId | null = null, upTo: RowId | null = null): Promise<boolean> {
    // The first letters have scrolled to a match of their own, which must not move the start for the whole word.
    const goesOn = this.#wanted.text !== "" && text.startsWith(this.#wanted.text);
    const from = (this.#from = row ?? (goesOn ? this.#from : (this.transcript.readingRow ?? Infinity)));
    this.#wanted = { text, upTo };
    const read = this.#read((match) => match.row >= from);
    this.settled = read;
    if (!(await read)) return false;
    // Only the latest matches are given, and the row may be older.
    return row !== null && upTo === null && this.more && this.current?.row !== row ? this.look(text, row, row) : true;
  }

  /** Takes in what the transcript has gained, and stays on the same match. */
  async refresh() {
    await this.settled;
    await this.#read(({ row, nth }) => row === this.current?.row && nth === this.current.nth);
  }

  step(by: 1 | -1) {
    if (this.matches.length > 0) this.at = (this.at + by + this.matches.length) % this.matches.length;
    this.#from = this.current?.row ?? this.#from;
  }

  async #read(isStart: (match: FoundText) => boolean): Promise<boolean> {
    const wanted = this.#wanted;
    const { sessionId, helper } = this.transcript;
    const { matches, more } = await call("find_in_session", { sessionId, helper, ...wanted });
    if (wanted !== this.#wanted) return false;
    const start = matches.findIndex(isStart);
    this.at = start >= 0 ? start : matches.length - 1;
    this.text = wanted.text;
    this.matches = matches;
    this.more = more || wanted.upTo !== null;
    return true;
  }
}

import { call, toProblem, type Problem, type SearchHit } from "../api";

const PAGE_HITS = 20;

/** A search of all sessions that follows what is typed. One request is out at a time, so typing builds no backlog. */
export class Search {
  hits = $state.raw<SearchHit[]>([]);
  /** Where the next page begins, if there is one. */
  next = $state<number | null>(null);
  problem = $state.raw<Problem | null>(null);
  busy = $state(false);
  /** Settles once the hits are those of the latest query. */
  settled: Promise<void> = Promise.resolve();
  #query = "";

  follow(query: string) {
    this.#query = query;
    if (!this.busy) this.settled = this.#read(null);
  }

  more() {
    if (!this.busy) this.settled = this.#read(this.next);
  }

  /** The host may answer a slow search in parts, so this reads on until it has `wanted` more hits or all of them. */
  async #read(before: number | null, wanted = PAGE_HITS): Promise<void> {
    const query = this.#query;
    this.busy = true;
    try {
      const { hits, next } = await call("search_sessions", { query, before, limit: wanted });
      wanted -= hits.length;
      [this.hits, this.next, this.problem] = [before === null ? hits : [...this.hits, ...hits], next, null];
    } catch (thrown) {
      [this.hits, this.next, this.problem] = [[], null, toProblem(thrown)];
    }
    if (query !== this.#query) return this.#read(null);
    if (wanted > 0 && this.next !== null) return this.#read(this.next, wanted);
    this.busy = false;
  }
}

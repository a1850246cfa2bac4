import { SvelteSet } from "svelte/reactivity";
import { call, subscribe, toProblem } from "../api";
import type { Event, PageAnchor, Problem, Row, RowId, RowPage, SessionId, Subscription, TaskId } from "../api";
import { identityOf } from "../machines/names";
import { oncePerFrame } from "../virtual/frame";
import type { Place } from "../virtual/layout";
import type { View } from "../virtual/VirtualList.svelte";
import { itemsOf, rowKey, type Item } from "./items";
import { RowWindow } from "./window";

const PAGE_ROWS = 120;
/** The next page is read when fewer pixels than this are left to scroll. */
const READ_AHEAD = 1200;
const JUMP_OFFSET = 72;

/** The page being read, and what it is for. Only the latest one asked for is taken. */
interface Load {
  at: PageAnchor;
  purpose: "scroll" | "fold" | "jump" | "resync";
}

const sameAnchor = (a: PageAnchor, b: PageAnchor) =>
  a.type === b.type && (a.type === "end" || b.type === "end" || a.row === b.row);

/** One live transcript, a session's or a helper's: the rows near the reader, and the paging that keeps them there. */
export class Transcript {
  readonly #window = new RowWindow();
  readonly #subscription: Subscription;
  readonly #expanded = new SvelteSet<RowId>();
  /** Folds that formed around the reader, and were left open. */
  readonly #leftOpen = new SvelteSet<RowId>();
  #load = $state.raw<Load | null>(null);
  #revision = $state(0);
  readonly #drawSoon = oncePerFrame(() => this.#revision++);
  #identity: string | null = null;
  /** The rows on screen. Null while the reader follows the end. */
  #reading = $state.raw<{ first: RowId; last: RowId } | null>(null);
  /** How many rows fill the screen and the reading ahead. */
  #needed = 0;

  loaded = $state(false);
  /** Why the subscription has ended. */
  problem = $state.raw<Problem | null>(null);
  /** Why the last page could not be read. Paging waits for `retry`. */
  pageProblem = $state.raw<Problem | null>(null);
  /** The row last jumped to. */
  marked = $state<RowId | null>(null);
  /** Set by the view, to be told where to scroll. */
  goTo: (place: Place) => void = () => {};

  readonly items = $derived.by(() => {
    void this.#revision;
    return itemsOf(this.#window, (row) => this.isExpanded(row));
  });

  /** `observe` sees every event too, so that a session needs only one subscription. */
  constructor(
    readonly sessionId: SessionId,
    readonly helper: TaskId | null,
    observe?: (event: Event) => void,
  ) {
    const handle = (events: Event[]) => {
      for (const event of events) {
        observe?.(event);
        this.#apply(event);
      }
      this.#trim();
      // A page comes with a place to scroll to, so it cannot wait.
      if (events.some(({ type }) => type === "session-snapshot" || type === "rows-page")) this.#revision++;
      else this.#drawSoon();
    };
    this.#subscription = subscribe({ type: "session", sessionId, helper }, handle, (ended) => (this.problem = ended));
  }

  close() {
    this.#subscription.close();
  }

  /** Whether the last item is the transcript's last, so that the view may follow it. */
  get reachesEnd(): boolean {
    void this.#revision;
    return !this.#window.hasNewer && this.#load?.purpose !== "fold";
  }

  get following(): boolean {
    return this.#reading === null;
  }

  /** The first row on screen, unless the reader follows the end. */
  get readingRow(): RowId | null {
    return this.#reading?.first ?? null;
  }

  /** Scrolls to a row, reading its page if need be. `fold` is the row's own, if it is folded. */
  jumpTo(row: RowId, fold: RowId | null = null) {
    if (fold !== null) this.#window.openFolds.add(fold);
    if (this.#window.find(row) && !this.#load) this.#reveal(row);
    else this.#read({ at: { type: "around", row }, purpose: "jump" });
  }

  jumpToEnd() {
    if (this.#window.hasNewer || this.#load) this.#read({ at: { type: "end" }, purpose: "jump" });
    else this.#follow();
  }

  isExpanded(row: Row): boolean {
    if (row.body.type !== "work") return this.#expanded.has(row.id);
    void this.#revision;
    return this.#window.openFolds.has(row.id);
  }

  /** A fold that was left open does not indent its rows, since their text would wrap anew and move. */
  isIndented({ fold }: Row): boolean {
    return fold !== null && !this.#leftOpen.has(fold);
  }

  toggle(row: Row) {
    if (row.body.type !== "work") {
      if (!this.#expanded.delete(row.id)) this.#expanded.add(row.id);
      return;
    }
    this.#leftOpen.delete(row.id);
    if (this.#window.openFolds.delete(row.id)) this.#window.dropFolded();
    else {
      this.#window.openFolds.add(row.id);
      this.#read({ at: { type: "after", row: row.id }, purpose: "fold" });
    }
    this.#revision++;
  }

  async textOf(id: RowId): Promise<string> {
    const held = this.#window.find(id);
    if (held) return held.text;
    const query = { helper: this.helper, at: { type: "after", row: id - 1 }, limit: 1, openFolds: null } as const;
    return (await call("read_rows", { sessionId: this.sessionId, query })).rows[0]?.text ?? "";
  }

  /** Called by the view whenever it has scrolled or changed. */
  see({ first, last, above, below, following, within }: View<Item>) {
    this.#needed = within(READ_AHEAD).filter((item, index, all) => item.row !== all[index - 1]?.row).length;
    this.#reading = following || !first || !last ? null : { first: first.row.id, last: last.row.id };
    if (this.#load || this.pageProblem) return;
    const { rows, hasOlder, hasNewer } = this.#window;
    const [oldest, newest] = [rows[0], rows.at(-1)];
    if (!oldest || !newest) {
      if (hasOlder || hasNewer) this.#read({ at: { type: "end" }, purpose: "jump" });
    } else if (hasNewer && below < READ_AHEAD) this.#read({ at: { type: "after", row: newest.id }, purpose: "scroll" });
    else if (hasOlder && above < READ_AHEAD) this.#read({ at: { type: "before", row: oldest.id }, purpose: "scroll" });
  }

  retry() {
    if (this.#load) this.#read(this.#load);
  }

  #read(load: Load) {
    this.#load = load;
    this.pageProblem = null;
    const query = { helper: this.helper, at: load.at, limit: PAGE_ROWS, openFolds: [...this.#window.openFolds] };
    this.#subscription.loadRows(query).catch((thrown) => {
      const problem = toProblem(thrown);
      // After a lost connection, a snapshot starts things afresh.
      if (this.#load === load && problem.code !== "disconnected") this.pageProblem = problem;
    });
  }

  #apply(event: Event) {
    if (event.type === "session-snapshot") return this.#restart(identityOf(event.state.session), event.page);
    if (event.type === "rows-page") {
      const load = this.#load;
      if (!load || !sameAnchor(load.at, event.query.at)) return;
      const { openFolds } = event.query;
      if (openFolds && [...this.#window.openFolds].some((fold) => !openFolds.includes(fold))) return this.#read(load);
      this.#load = null;
      this.#window.addPage(load.at, event.page);
      if (load.purpose === "jump" && load.at.type === "around") this.#reveal(load.at.row);
      else if (load.purpose === "jump") this.#follow();
      return;
    }
    // Changes may have been missed, so the rows on screen stay as they are until their page has come.
    if (this.#load?.purpose === "resync") return;
    if ("row" in event && event.row.helper !== this.helper) return;
    const reading = this.#reading;
    if (event.type === "rows-folded" && reading && event.rows.some((id) => id >= reading.first && id <= reading.last)) {
      // Rows are not folded away under the reader's eyes.
      if (!this.#window.openFolds.has(event.fold)) this.#leftOpen.add(event.fold);
      this.#window.openFolds.add(event.fold);
    }
    this.#window.apply(event);
  }

  #restart(identity: string, page: RowPage) {
    if (this.#identity !== null && this.#identity !== identity) {
      // The session was recreated or has moved, so the ids of its rows mean something else now.
      this.#load = null;
      this.#expanded.clear();
      this.#follow();
    }
    this.#identity = identity;
    const load = this.#load;
    this.loaded = true;
    this.#load = this.pageProblem = null;
    if (this.#reading) this.#read({ at: { type: "around", row: this.#reading.first }, purpose: "resync" });
    else {
      if (load?.purpose !== "jump") this.#window.openFolds.clear();
      this.#window.addPage({ type: "end" }, page);
    }
    if (load?.purpose === "jump") this.#read(load);
  }

  #trim() {
    // A page that was to join the rows at an edge would now leave a hole.
    if (this.#window.trim(this.readingRow, this.#needed) && this.#load?.purpose === "scroll") this.#load = null;
  }

  #follow() {
    this.#reading = this.marked = null;
    this.goTo("end");
  }

  #reveal(id: RowId) {
    this.#revision++;
    const row = (this.items.find((item) => item.row.id >= id) ?? this.items.at(-1))?.row.id;
    if (row === undefined) return;
    this.marked = row;
    this.#reading = { first: row, last: row };
    this.goTo({ key: rowKey(row), offset: JUMP_OFFSET });
  }
}

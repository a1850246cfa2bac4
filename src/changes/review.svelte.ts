import { createContext } from "svelte";
import type { Event, Row, Stretch } from "../api";
import type { OpenSession } from "../session/session.svelte";

export const SESSION: Stretch = { type: "since", turn: 1 };

const SOON_MS = 60;
/** Reading a turn that is at work takes a checkpoint, so the agent's calls are followed at a slower pace. */
const AT_WORK_MS = 1500;

/** What is open beside the chat, and when it has to be read again. */
export class Review {
  pane = $state<"changes" | "note" | null>(null);
  stretch = $state.raw(SESSION);
  /** The prompt that is being edited. Its dialog is not in the row, which can scroll out of the page. */
  retrying = $state.raw<Row | null>(null);
  /** Rises whenever the files, the repository or the note may have changed. */
  revision = $state(0);
  #status = "";
  // eslint-disable-next-line svelte/prefer-svelte-reactivity -- nothing is drawn from it
  #due = new Map<number, unknown>();

  show(stretch: Stretch) {
    [this.pane, this.stretch] = ["changes", stretch];
  }

  toggle(pane: "changes" | "note") {
    this.pane = this.pane === pane ? null : pane;
  }

  refresh(delay = SOON_MS) {
    if (this.#due.has(delay)) return;
    const raise = () => this.#due.delete(delay) && this.revision++;
    this.#due.set(delay, setTimeout(raise, delay));
  }

  apply(event: Event) {
    if (event.type === "session-snapshot" || event.type === "session-status-changed") {
      const { status } = event.type === "session-snapshot" ? event.state.session : event.session;
      if (this.#status && (status !== this.#status || event.type === "session-snapshot")) this.refresh();
      this.#status = status;
    } else if (event.type === "row-added" || event.type === "row-changed") {
      const { type } = event.row.body;
      if (type === "footer" || type === "notice") this.refresh();
      else if (type === "tool" && this.pane === "changes") this.refresh(AT_WORK_MS);
    } else if (event.type === "session-queue-changed" || event.type === "turn-changed") {
      if (this.pane) this.refresh();
    }
  }
}

/** The session on screen, for the rows deep in its transcript. */
export const [getOpenSession, setOpenSession] = createContext<OpenSession>();

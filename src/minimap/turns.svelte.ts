import { call, type Event, type SessionId, type Turn } from "../api";
import { report } from "../design/toasts.svelte";

/** A session's turns, read after each snapshot and kept up by its events. */
export class Turns {
  list = $state.raw<Turn[]>([]);
  /** Changes since the snapshot. They are newer than the list, whichever arrives first. */
  #changed: Turn[] = [];

  constructor(readonly sessionId: SessionId) {}

  apply(event: Event) {
    if (event.type === "turn-changed") {
      this.#changed.push(event.turn);
      this.#merge(this.list, [event.turn]);
    } else if (event.type === "session-snapshot") {
      const changed = (this.#changed = []);
      call("list_turns", { sessionId: this.sessionId }).then(
        (turns) => changed === this.#changed && this.#merge(turns, changed),
        (problem) => (problem.code === "storage" ? report(problem) : console.warn(problem)),
      );
    }
  }

  #merge(turns: Turn[], changed: Turn[]) {
    // eslint-disable-next-line svelte/prefer-svelte-reactivity -- it does not outlive this call
    const byNumber = new Map([...turns, ...changed].map((turn) => [turn.number, turn]));
    this.list = [...byNumber.values()].sort((a, b) => a.number - b.number);
  }
}

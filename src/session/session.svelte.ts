import { call, type Event, type SessionId, type SessionState, type StopScope } from "../api";
import { Review } from "../changes/review.svelte";
import { report } from "../design/toasts.svelte";
import { Turns } from "../minimap/turns.svelte";
import { Transcript } from "../transcript/transcript.svelte";

function changeIn(event: Event): Partial<SessionState> | null {
  if (event.type === "session-status-changed") return { session: event.session };
  if (event.type === "session-background-hold") return { hold: event.hold };
  if (event.type === "session-controls-changed") return { controls: event.controls };
  if (event.type === "session-queue-changed") return { queue: event.queue };
  if (event.type === "session-agent-changed") return { agent: event.agent };
  return null;
}

/** The session that a window shows, kept up to date by the host. */
export class OpenSession {
  /** Null until the first snapshot. */
  state = $state.raw<SessionState | null>(null);
  deleted = $state(false);
  readonly transcript: Transcript;
  readonly turns: Turns;
  readonly review = new Review();

  constructor(readonly id: SessionId) {
    this.turns = new Turns(id);
    this.transcript = new Transcript(id, null, (event) => {
      this.turns.apply(event);
      this.review.apply(event);
      if (event.type === "session-snapshot") this.state = event.state;
      if (event.type === "session-deleted") this.deleted = true;
      const change = changeIn(event);
      if (change && this.state) this.state = { ...this.state, ...change };
    });
  }
}

/** A Stop names the turn that the user saw, so one that arrives late cannot end the next. */
export function stop({ session, controls }: SessionState, scope: StopScope) {
  call("cancel_session", { sessionId: session.id, scope, turn: controls.turn }).catch(report);
}

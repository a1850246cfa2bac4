import { SvelteMap } from "svelte/reactivity";
import { subscribe, type BackgroundHold, type Event, type Problem, type SessionId, type SessionSummary } from "../api";
import { notify } from "../app/notifications.svelte";
import { report } from "../design/toasts.svelte";

/** Every session, and the background work of those that have any. */
class SessionList {
  #byId = new Map<SessionId, SessionSummary>();
  /** Most recently active first. */
  sessions = $state.raw<SessionSummary[]>([]);
  readonly holds = new SvelteMap<SessionId, BackgroundHold>();
  loaded = $state(false);
  problem = $state.raw<Problem | null>(null);

  watch() {
    const handle = (events: Event[]) => {
      events.forEach((event) => this.#apply(event));
      if (events.every(({ type }) => type === "session-background-hold")) return;
      this.sessions = [...this.#byId.values()].sort((a, b) => b.updatedAt - a.updatedAt);
    };
    subscribe({ type: "sessions" }, handle, (problem) => (this.problem = problem));
  }

  #apply(event: Event) {
    if (event.type === "sessions-snapshot") {
      this.#byId.clear();
      this.holds.clear();
      for (const session of event.sessions) this.#byId.set(session.id, session);
      for (const [id, hold] of Object.entries(event.holds)) this.holds.set(id, hold);
      this.loaded = true;
    } else if (event.type === "session-status-changed") this.#byId.set(event.session.id, event.session);
    else if (event.type === "session-background-hold") {
      if (event.hold.tasks.length > 0) this.holds.set(event.sessionId, event.hold);
      else this.holds.delete(event.sessionId);
    } else if (event.type === "session-deleted") {
      this.#byId.delete(event.sessionId);
      this.holds.delete(event.sessionId);
    } else if (event.type === "attention") notify(event).catch(report);
  }
}

export const sessionList = new SessionList();

import { createSubscriber } from "svelte/reactivity";
import { on } from "svelte/events";
import type { SessionId, TaskId } from "../api";

export type Route =
  | { screen: "session"; sessionId: SessionId; helper: TaskId | null }
  | { screen: "new" | "work" | "agents" | "machines" | "settings" };

const track = createSubscriber((update) => on(window, "hashchange", update));

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    // A mistyped address then names a session that does not exist, and the screen says so.
    return part;
  }
}

export function currentRoute(): Route {
  track();
  const [, screen, sessionId, , helper] = location.hash.split("/").map(decode);
  if (screen === "session" && sessionId) return { screen, sessionId, helper: helper || null };
  return {
    screen: screen === "work" || screen === "agents" || screen === "machines" || screen === "settings" ? screen : "new",
  };
}

export function shownSession(): SessionId | null {
  const route = currentRoute();
  return route.screen === "session" ? route.sessionId : null;
}

export function sessionHref(sessionId: SessionId, helper: TaskId | null = null): string {
  return `#/session/${encodeURIComponent(sessionId)}${helper ? `/helper/${encodeURIComponent(helper)}` : ""}`;
}

export function navigate(href: string) {
  location.hash = href;
}

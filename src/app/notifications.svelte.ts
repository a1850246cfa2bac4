// Notifications in a browser. The desktop app raises its own.
import { inDesktop, type Event, type SessionId } from "../api";
import { navigate, sessionHref } from "./route";

const available = !inDesktop && "Notification" in window;
const lockName = (sessionId: SessionId) => `holdfast.front.${sessionId}`;

export const notifications = $state({ permission: available ? Notification.permission : "denied" });

export async function askToNotify() {
  notifications.permission = await Notification.requestPermission();
}

/** Tells every tab that this session is in front, until the returned function is called. */
export function claimFront(sessionId: SessionId): (() => void) | undefined {
  if (!available) return;
  let release: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  void navigator.locks.request(lockName(sessionId), { mode: "shared" }, () => released);
  return () => release();
}

export async function notify({ sessionId, title, body }: Event & { type: "attention" }) {
  if (!available || Notification.permission !== "granted") return;
  const { held } = await navigator.locks.query();
  if (held?.some((lock) => lock.name === lockName(sessionId))) return;
  // Every tab hears the event, and the tag makes their notifications one.
  const notification = new Notification(title, { body, tag: sessionId, icon: "/icon.svg" });
  notification.onclick = () => {
    window.focus();
    navigate(sessionHref(sessionId));
  };
}

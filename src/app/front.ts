import { on } from "svelte/events";
import { createSubscriber } from "svelte/reactivity";

const track = createSubscriber((update) => {
  const listeners = [on(window, "focus", update), on(window, "blur", update), on(document, "visibilitychange", update)];
  return () => listeners.forEach((remove) => remove());
});

/** Whether the user is looking at this window. */
export function inFront(): boolean {
  track();
  return document.visibilityState === "visible" && document.hasFocus();
}

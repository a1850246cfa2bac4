import { on } from "svelte/events";
import { createSubscriber } from "svelte/reactivity";

/** The time, as a reactive value. It ticks only while something reads it in a window that can be seen. */
function clock(everyMs: number): () => number {
  const track = createSubscriber((update) => {
    const tick = () => document.hidden || update();
    const timer = setInterval(tick, everyMs);
    const stopListening = on(document, "visibilitychange", tick);
    return () => {
      clearInterval(timer);
      stopListening();
    };
  });
  return () => {
    track();
    return Date.now();
  };
}

export const nowBySecond = clock(1000);
export const nowByMinute = clock(60_000);

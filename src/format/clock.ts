import { createSubscriber } from "svelte/reactivity";

/** The time, as a reactive value. It ticks only while something on screen reads it. */
function clock(everyMs: number): () => number {
  const track = createSubscriber((update) => {
    const timer = setInterval(update, everyMs);
    return () => clearInterval(timer);
  });
  return () => {
    track();
    return Date.now();
  };
}

export const nowBySecond = clock(1000);
export const nowByMinute = clock(60_000);

import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";

/** Generous, since only a failing test waits it out and a real agent can take long to start on a busy machine. */
export const PATIENCE_MS = Number(process.env.TEST_PATIENCE_MS ?? 45_000);

/** Polls `read` until `wanted` accepts its value. A timeout reports the last value seen. */
export async function until<T>(
  read: () => T | Promise<T>,
  wanted: (value: T) => unknown = Boolean,
  timeoutMs = PATIENCE_MS,
): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  for (let pause = 10; ; pause = Math.min(pause * 1.5, 150)) {
    const value = await read();
    if (wanted(value)) return value;
    if (Date.now() > deadline) {
      const last = inspect(value, { depth: 5, compact: 5, breakLength: 200, maxStringLength: 300, maxArrayLength: 40 });
      const condition = String(wanted === Boolean ? read : wanted).replace(/\s+/g, " ");
      throw new Error(`Gave up waiting for ${condition}\nLast seen: ${last}`);
    }
    await sleep(pause);
  }
}

/** A place in a script where the model or the fake agent waits for the test. */
export class Gate {
  #reached = false;
  open!: () => void;
  #opened = new Promise<void>((resolve) => (this.open = resolve));

  /** For the script: waits here until the test opens the gate. */
  pass() {
    this.#reached = true;
    return this.#opened;
  }

  /** For the test: waits until the script stands at the gate. */
  async reached() {
    await until(() => this.#reached);
  }
}

export const gate = () => new Gate();

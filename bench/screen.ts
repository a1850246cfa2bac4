import { END } from "./agent/loads.mjs";
import type { Session } from "../tests/harness/session.ts";
import { until } from "../tests/harness/wait.ts";
import { recordFrames, watch, whenSeen, type Action, type Frames, type Sight } from "./probes.ts";

type Evaluate = <Argument, Result>(
  probe: (argument: Argument) => Result,
  argument?: Argument,
) => Promise<Awaited<Result>>;

const PATIENCE_MS = 60_000;

export const inTranscript = (text: string): Sight => ({ text, selector: "[data-row]" });
export const endOf = (prompt: string) => inTranscript(`${END} ${prompt}.`);

/** The views, in the real window or in a browser. Each time is in milliseconds, up to the frame that shows the result. */
export class Screen {
  constructor(readonly evaluate: Evaluate) {}

  async time(action: Action | (() => Promise<unknown>), sight: Sight): Promise<number> {
    let start = await this.evaluate(watch, [typeof action === "function" ? null : action, sight]);
    if (typeof action === "function") {
      start = Date.now();
      await action();
    }
    return this.#since(start, sight);
  }

  async #since(start: number, sight: Sight) {
    const seen = await until(
      async () => ({ sight, at: await this.evaluate(whenSeen) }),
      ({ at }) => at,
      PATIENCE_MS,
    );
    return Number(seen.at) - start;
  }

  /** From the start of a new load of the page. */
  async load(sight: Sight) {
    const origin = () => this.evaluate(() => performance.timeOrigin);
    const before = await origin();
    await this.evaluate(() => void setTimeout(() => location.reload()));
    const start = await until(
      () => origin().catch(() => before),
      (now) => now !== before,
    );
    await this.evaluate(watch, [null, sight]);
    return this.#since(start, sight);
  }

  /** From any other screen. */
  open(session: Session, sight: Sight) {
    return this.time({ go: `#/session/${session.id}` }, sight);
  }

  leave() {
    return this.time({ go: "#/work" }, { selector: "main h1", text: "Background" });
  }

  async reopen(session: Session, sight: Sight) {
    await this.leave();
    return this.open(session, sight);
  }

  /** From sending the prompt to the end of its reply. */
  stream(session: Session, prompt: string) {
    return this.time(() => session.send(prompt), endOf(prompt));
  }

  async frames(during: () => Promise<unknown>): Promise<Frames> {
    await this.evaluate(recordFrames);
    await during();
    return this.evaluate(() => window.endRecording!());
  }
}

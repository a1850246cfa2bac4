import { onDestroy } from "svelte";
import { toProblem, type Problem } from "../api";
import { report } from "./toasts.svelte";

/** An action of the user's that takes a while and may fail, with its failure kept beside it. Made while a component is. */
export class Attempt {
  busy = $state(false);
  problem = $state.raw<Problem | null>(null);
  #left = false;

  /** `isCancelled` knows the error with which the action answers the user's own Cancel. */
  constructor(readonly isCancelled: (problem: Problem) => boolean = () => false) {
    onDestroy(() => (this.#left = true));
  }

  /** Tells whether it succeeded with the component still there. A failure that comes later is shown as a toast. */
  async run(action: () => Promise<unknown>) {
    const succeeded = await this.read(action);
    if (this.#left && this.problem) report(this.problem);
    return succeeded && !this.#left;
  }

  /** For a question, whose answer matters only to the component. Tells whether it was answered. */
  async read(ask: () => Promise<unknown>) {
    this.busy = true;
    this.problem = null;
    try {
      await ask();
      return true;
    } catch (thrown) {
      const problem = toProblem(thrown);
      if (!this.isCancelled(problem)) this.problem = problem;
      return false;
    } finally {
      this.busy = false;
    }
  }
}

import { toProblem, type Problem } from "../api";

/** An action of the user's that takes a while and may fail, with its failure kept beside it. */
export class Attempt {
  busy = $state(false);
  problem = $state.raw<Problem | null>(null);

  /** Tells whether it succeeded. */
  async run(action: () => Promise<unknown>) {
    this.busy = true;
    this.problem = null;
    try {
      await action();
      return true;
    } catch (thrown) {
      const problem = toProblem(thrown);
      // An install or sign-in that the user cancelled answers with `conflict`.
      if (problem.code !== "conflict") this.problem = problem;
      return false;
    } finally {
      this.busy = false;
    }
  }
}

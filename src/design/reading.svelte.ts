import { toProblem, type Problem } from "../api";

/** The latest answer to a question, asked again whenever the state that it reads changes. Made while a component is. */
export class Reading<T> {
  value = $state.raw<T | null>(null);
  problem = $state.raw<Problem | null>(null);
  /** The answer is to an earlier question, if there is one at all. */
  busy = $state(false);

  constructor(ask: () => Promise<T> | null) {
    $effect(() => {
      let current = true;
      const settle = (value: T | null, problem: Problem | null) => {
        if (current) [this.value, this.problem, this.busy] = [value, problem, false];
      };
      const answer = ask();
      if (answer) this.busy = true;
      else settle(null, null);
      answer?.then(
        (value) => settle(value, null),
        (thrown) => settle(null, toProblem(thrown)),
      );
      return () => (current = false);
    });
  }
}

import type { AgentId } from "../api";
import { Attempt } from "../design/attempt.svelte";
import { isCancelledJob, setupHere } from "./setup.svelte";

/** A component's installs. They go on when the user leaves it. */
export class Installer extends Attempt {
  readonly #setup = setupHere();

  constructor() {
    super(isCancelledJob);
  }

  install(id: AgentId) {
    return this.run(() => this.#setup.call("install_agent", { id, registry: null }));
  }
}

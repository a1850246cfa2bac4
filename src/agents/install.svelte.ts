import { onDestroy } from "svelte";
import type { AgentId } from "../api";
import { report } from "../design/toasts.svelte";
import { Attempt } from "./attempt.svelte";
import { setupHere } from "./setup.svelte";

/** A component's installs. They go on when the user leaves it, so a late failure is shown as a toast. */
export class Installer extends Attempt {
  readonly #setup = setupHere();
  #left = false;

  constructor() {
    super();
    onDestroy(() => (this.#left = true));
  }

  /** Tells whether it succeeded with the component still there. */
  async install(id: AgentId) {
    const installed = await this.run(() => this.#setup.call("install_agent", { id, registry: null }));
    if (this.#left && this.problem) report(this.problem);
    return installed && !this.#left;
  }
}

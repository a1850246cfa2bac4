// The agents and the settings as the host last told them, shared by every screen of this window.
import { getContext, setContext } from "svelte";
import { callOn, subscribe } from "../api";
import type { AgentId, ApiError, MachineName, Requests, SetupState } from "../api";
import { report } from "../design/toasts.svelte";

class Setup {
  state = $state.raw<SetupState | null>(null);
  #lost = $state.raw<ApiError | null>(null);

  constructor(readonly machine: MachineName | null) {
    subscribe(
      machine === null ? { type: "agents" } : { type: "on_machine", machine, topic: { type: "agents" } },
      (events) => {
        for (const event of events) if (event.type === "agents-snapshot") this.state = event.state;
      },
      (problem) => {
        this.#lost = problem;
        if (machine !== null) others.delete(machine);
      },
    );
    // The file may have been edited in another program meanwhile.
    if (machine === null) addEventListener("focus", () => this.refresh());
  }

  get problem() {
    return this.state?.problem ?? this.#lost;
  }

  get agents() {
    return this.state?.agents ?? [];
  }

  find(id: AgentId) {
    return this.agents.find(({ agent }) => agent.id === id);
  }

  job(id: AgentId) {
    return this.state?.jobs[id];
  }

  /** Why the agent's last install failed, whichever window or terminal began it. */
  installFailure(id: AgentId) {
    return this.state?.installFailures[id] ?? null;
  }

  call<M extends keyof Requests>(method: M, params: Requests[M]["params"]) {
    return callOn(this.machine, method, params);
  }

  refresh() {
    this.call("get_setup", {}).catch((thrown: ApiError) => thrown.code === "disconnected" || report(thrown));
  }
}

export const setup = new Setup(null);

/** How an install or a sign-in answers when the user has cancelled it. */
export const isCancelledJob = ({ code }: ApiError) => code === "conflict";

// eslint-disable-next-line svelte/prefer-svelte-reactivity -- each is reactive itself
const others = new Map<MachineName, Setup>();

export function setupOn(machine: MachineName | null): Setup {
  if (machine === null) return setup;
  const other = others.get(machine) ?? new Setup(machine);
  others.set(machine, other);
  return other;
}

/** Makes the components inside the calling one install and sign in on this machine. */
export const setUpOn = (machine: () => MachineName | null) => setContext(Setup, machine);

export const setupHere = () => setupOn(getContext<(() => MachineName | null) | undefined>(Setup)?.() ?? null);

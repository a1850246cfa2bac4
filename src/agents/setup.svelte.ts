// The agents and the settings as the host last told them, shared by every screen of this window.
import { call, subscribe, type AgentId, type ApiError, type SetupState } from "../api";
import { report } from "../design/toasts.svelte";

class Setup {
  state = $state.raw<SetupState | null>(null);
  #lost = $state.raw<ApiError | null>(null);

  constructor() {
    subscribe(
      { type: "agents" },
      (events) => {
        for (const event of events) if (event.type === "agents-snapshot") this.state = event.state;
      },
      (problem) => (this.#lost = problem),
    );
    // The file may have been edited in another program meanwhile.
    addEventListener("focus", () => this.refresh());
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

  refresh() {
    call("get_setup", {}).catch((thrown: ApiError) => thrown.code === "disconnected" || report(thrown));
  }
}

export const setup = new Setup();

import { subscribe, type Machine, type MachineName } from "../api";
import { report } from "../design/toasts.svelte";

/** The other machines, as the host last told them. */
class Machines {
  /** Null until the host has answered. */
  list = $state.raw<Machine[] | null>(null);

  constructor() {
    subscribe(
      { type: "machines" },
      (events) => {
        for (const event of events) if (event.type === "machines-snapshot") this.list = event.machines;
      },
      report,
    );
  }

  find(name: MachineName | null): Machine | undefined {
    return this.list?.find((machine) => machine.name === name);
  }
}

export const machines = new Machines();

import { callOn, type MachineName, type Requests, type SessionId } from "../api";
import { machines } from "./machines.svelte";

let picked = $state<MachineName | null>(null);

/** Where the next session starts. Null is this machine. */
export const chosen = {
  get machine() {
    return machines.find(picked)?.name ?? null;
  },
  set machine(name) {
    picked = name;
  },
};

type AboutSession = {
  [M in keyof Requests]: Requests[M]["params"] extends { sessionId: SessionId | null } ? M : never;
}[keyof Requests];

/** A request about a session finds its machine by itself. One about the session not yet started goes to the chosen one. */
export function callFor<M extends AboutSession>(method: M, params: Requests[M]["params"]) {
  return callOn(params.sessionId === null ? chosen.machine : null, method, params);
}

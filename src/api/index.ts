// The only folder that knows how the views reach the host.
import { createClient } from "./client";
import { inDesktop } from "./shell";
import { socketTransport } from "./socket";
import { tauriTransport } from "./tauri";

export const { call, callOn, subscribe } = createClient(inDesktop ? tauriTransport : socketTransport());

export type { Subscription } from "./client";
export { connection } from "./connection.svelte";
export { Problem, toProblem } from "./error";
export type * from "./generated";
export { newId } from "./ids";
export * from "./shell";

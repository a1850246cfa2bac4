import type { SessionSummary } from "../api";

/** "shop-api", or "trainer · gpu-box" on another machine. */
export const withMachine = (name: string, { remote }: Pick<SessionSummary, "remote">) =>
  remote ? `${name} · ${remote.machine}` : name;

/** A session is the same one only while its machine, id and creation time are. */
export const identityOf = ({ remote, id, createdAt }: SessionSummary) => `${remote?.machine ?? ""} ${id} ${createdAt}`;

/** `refused` is final: the server does not accept this page's token. */
export type ConnectionState = "connecting" | "connected" | "reconnecting" | "refused";

export const connection = $state<{ state: ConnectionState }>({ state: "connecting" });

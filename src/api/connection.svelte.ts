/** `refused` is final: the server does not accept this page's token. */
export type ConnectionState = "connecting" | "connected" | "reconnecting" | "refused";

/** `cause` says why the connection was last lost. */
export const connection = $state<{ state: ConnectionState; cause: string }>({ state: "connecting", cause: "" });

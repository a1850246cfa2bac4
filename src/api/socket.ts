import { connection } from "./connection.svelte";
import { Problem } from "./error";
import type { ClientFrame, HostFrame } from "./generated";
import type { Transport } from "./transport";

const TOKEN_KEY = "holdfast.token";
const WRONG_TOKEN = 4401;
const UNREACHABLE = "Holdfast cannot be reached. If this lasts, check that “holdfast serve” is running.";

/** Moves a token from the address to storage, so that it stays out of the history and of copied links. */
function takeToken(): boolean {
  const token = /^#token=([\w.~-]+)$/.exec(location.hash)?.[1];
  if (token === undefined) return false;
  localStorage.setItem(TOKEN_KEY, token);
  history.replaceState(null, "", location.pathname);
  return true;
}

export function socketTransport(): Transport {
  const receivers = new Map<number, (frame: HostFrame) => void>();
  let socket: WebSocket | null = null;
  let unsent: ClientFrame[] = [];
  let lastId = 0;

  takeToken();
  // Pasting a new address into this tab changes only the hash.
  addEventListener("hashchange", () => {
    if (takeToken()) location.reload();
  });

  function connect(): WebSocket {
    const address = `${location.origin.replace(/^http/, "ws")}/socket`;
    const opening = new WebSocket(address, ["holdfast", `token.${localStorage.getItem(TOKEN_KEY) ?? "none"}`]);
    opening.onopen = () => unsent.splice(0).forEach(send);
    opening.onmessage = ({ data }: MessageEvent<string>) => {
      const frame = JSON.parse(data) as HostFrame;
      const receive = receivers.get(frame.id);
      if (frame.type !== "events") receivers.delete(frame.id);
      receive?.(frame);
    };
    opening.onclose = ({ code, reason }) => {
      socket = null;
      unsent = [];
      if (code === WRONG_TOKEN) connection.state = "refused";
      const error = new Problem("disconnected", reason || UNREACHABLE);
      const waiting = [...receivers];
      receivers.clear();
      for (const [id, receive] of waiting) receive({ type: "error", id, error });
    };
    return opening;
  }

  function send(frame: ClientFrame) {
    socket ??= connect();
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(frame));
    else unsent.push(frame);
  }

  return {
    request: (request) =>
      new Promise((resolve, reject) => {
        const id = ++lastId;
        receivers.set(id, (frame) => {
          if (frame.type === "reply") resolve(frame.result);
          if (frame.type === "error") reject(frame.error);
        });
        send({ type: "request", id, request });
      }),
    subscribe(topic, receive) {
      const id = ++lastId;
      receivers.set(id, receive);
      send({ type: "subscribe", id, topic });
      return () => {
        if (receivers.delete(id)) send({ type: "unsubscribe", id });
      };
    },
    acknowledge(id, batch) {
      if (receivers.has(id)) send({ type: "acknowledge", id, batch });
    },
  };
}

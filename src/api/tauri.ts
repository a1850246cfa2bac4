import { Channel, invoke } from "@tauri-apps/api/core";
import { toProblem } from "./error";
import type { HostFrame } from "./generated";
import type { Transport } from "./transport";

const OWN_COMMANDS = new Set(["stop_session_async_task", "get_session_background_hold", "cancel_session"]);

export const tauriTransport: Transport = {
  request: (request) =>
    OWN_COMMANDS.has(request.method)
      ? invoke(request.method, { params: request.params })
      : invoke("request", { request }),
  subscribe(topic, receive) {
    const subscribed = invoke<number>("subscribe", { topic, channel: new Channel<HostFrame>(receive) });
    subscribed.catch((thrown) => receive({ type: "error", id: 0, error: toProblem(thrown) }));
    return () => void subscribed.then((id) => invoke("unsubscribe", { id })).catch(console.warn);
  },
  // A failure here also ends the subscription, which is where it is reported.
  acknowledge: (id, batch) => void invoke("acknowledge", { id, batch }).catch(console.warn),
};

import type { HostFrame, Request, Topic } from "./generated";

/** Moves frames and nothing more. A lost connection is the error `disconnected`; the next use connects again. */
export interface Transport {
  request(request: Request): Promise<unknown>;
  /** Returns the function that unsubscribes. */
  subscribe(topic: Topic, receive: (frame: HostFrame) => void): () => void;
  acknowledge(id: number, batch: number): void;
}

import { connect, type Socket } from "node:net";
import type { Event, Requests, Row, SessionState, Topic } from "../../src/api/generated.ts";
import { onLines } from "./lines.ts";
import { until } from "./wait.ts";

const HUNG_UP = { type: "error", error: { code: "disconnected", message: "The host closed the connection." } };

export const message = (text: string) => ({ id: crypto.randomUUID(), text, attachments: [] });

/** What a window would show, worked out from a subscription's events alone. */
export class View {
  events: Event[] = [];
  state!: SessionState;
  /** Folded ones too, unless they were folded before the snapshot. */
  rows: Row[] = [];
  error?: Error;

  apply(event: Event) {
    this.events.push(structuredClone(event));
    const row = (id: number) => this.rows.find((row) => row.id === id);
    if (event.type === "session-snapshot") [this.state, this.rows] = [event.state, event.page.rows];
    if (!this.state) return;
    if (event.type === "session-status-changed") this.state.session = event.session;
    if (event.type === "session-background-hold") this.state.hold = event.hold;
    if (event.type === "session-controls-changed") this.state.controls = event.controls;
    if (event.type === "session-queue-changed") this.state.queue = event.queue;
    if (event.type === "session-agent-changed") this.state.agent = event.agent;
    if (event.type === "row-added") this.rows.push(event.row);
    if (event.type === "row-changed" && row(event.row.id)) Object.assign(row(event.row.id)!, event.row);
    if (event.type === "row-appended" && row(event.id)) row(event.id)!.text += event.text;
    if (event.type === "rows-folded") for (const id of event.rows) Object.assign(row(id) ?? {}, { fold: event.fold });
  }

  eventsOf<Type extends Event["type"]>(type: Type) {
    return this.events.filter((event) => event.type === type) as Extract<Event, { type: Type }>[];
  }

  async until(wanted: (view: View) => unknown) {
    await until(
      () => ({ wanted: String(wanted), state: { ...this.state, agent: "…" }, rows: this.rows.map((row) => row.text) }),
      () => this.error ?? wanted(this),
    );
    if (this.error) throw this.error;
  }
}

/** A client of the host's local socket. A refused request throws an error with the API's `code`. */
export class Api {
  hostPid = 0;
  #socket: Socket;
  #nextId = 1;
  #listeners = new Map<number, (frame) => void>();

  static async connect(path: string, variables: object, loginShell: boolean) {
    const api = new Api();
    api.#socket = connect(path);
    api.#send({ variables, loginShell });
    await new Promise<void>((greeted, failed) => {
      onLines(api.#socket, (line) => {
        const frame = JSON.parse(line);
        if (api.hostPid) return api.#listeners.get(frame.id)?.(frame);
        api.hostPid = frame.pid;
        greeted();
      });
      api.#socket.on("close", () => {
        failed(api.#socket.errored ?? new Error("The host hung up without a greeting."));
        for (const listener of api.#listeners.values()) listener(HUNG_UP);
      });
    });
    return api;
  }

  get closed() {
    return !this.#socket.writable;
  }

  call<Method extends keyof Requests>(method: Method, params: Partial<Requests[Method]["params"]> = {}) {
    return new Promise<Requests[Method]["reply"]>((resolve, reject) => {
      if (this.closed) return reject(failure(HUNG_UP));
      const id = this.#nextId++;
      this.#listeners.set(id, (frame) => (frame.type === "reply" ? resolve(frame.result) : reject(failure(frame))));
      this.#send({ type: "request", id, request: { method, params } });
    });
  }

  /** Returns once the snapshot is in. A view that does not acknowledge falls behind until `catchUp`. */
  async subscribe(topic: Topic, { acknowledge = true } = {}) {
    if (this.closed) throw failure(HUNG_UP);
    const id = this.#nextId++;
    let batch = 0;
    const catchUp = () => {
      acknowledge = true;
      this.#send({ type: "acknowledge", id, batch });
    };
    const view = Object.assign(new View(), { id, catchUp });
    this.#listeners.set(id, (frame) => {
      if (frame.type === "error") return void (view.error = failure(frame));
      for (const event of frame.events) view.apply(event);
      batch = frame.batch;
      if (acknowledge) catchUp();
    });
    this.#send({ type: "subscribe", id, topic });
    await view.until(() => view.events.length);
    return view;
  }

  close() {
    this.#socket.destroy();
  }

  #send(frame: object) {
    this.#socket.write(`${JSON.stringify(frame)}\n`);
  }
}

const failure = ({ error }) => Object.assign(new Error(error.message), error);

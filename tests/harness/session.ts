import type { Delivery, RowQuery, StopScope } from "../../src/api/generated.ts";
import { message } from "./api.ts";
import { readFrames } from "./frames.ts";
import type { Holdfast } from "./holdfast.ts";
import { until } from "./wait.ts";

/** A session, seen from outside: through `holdfast show --json`, and the API for what only a window shows. */
export class Session {
  id: string;
  #holdfast: Holdfast;

  constructor(holdfast: Holdfast, id: string) {
    this.#holdfast = holdfast;
    this.id = id;
  }

  show() {
    return this.#holdfast.json("show", this.id);
  }

  /** Polls `show --json`, and gives the first answer that fits. */
  until(wanted: (shown) => unknown) {
    return until(() => this.show(), wanted);
  }

  /** Waits until the session holds with this many live tasks. */
  holding(count = 1) {
    const live = (task) => ["running", "stopping"].includes(task.state);
    return this.until(({ hold, tasks }) => hold.holding && tasks.filter(live).length === count);
  }

  /** Waits until the session holds with no continuation under way, so that a plain Stop means Stop waiting. */
  waiting() {
    return this.until(({ stops }) => stops[0]?.scope === "waiting");
  }

  settled() {
    return this.until(({ session }) => !["queued", "running"].includes(session.status));
  }

  /** Waits until the agent has said these words. `show` reads the state before the rows, so it is asked once more. */
  async says(words: string) {
    await this.until(({ messages }) => messages.some(({ role, text }) => role === "assistant" && text.includes(words)));
    return this.show();
  }

  /** Waits until this many requests are open, and gives them. */
  async asks(count = 1) {
    return (await this.until(({ requests }) => requests.length === count)).requests;
  }

  /** Answers the oldest request, once there is one, with its option of this kind. */
  async answer(kind = "allow_once") {
    const [request] = (await this.until(({ requests }) => requests.length)).requests;
    const option = request.options.find((option) => option.kind === kind);
    await this.#holdfast.ok("answer", this.id, option.id, "--request", request.id);
  }

  /** Waits for the task whose name contains this, and for it to be in `state` if one is given. */
  async task(name: string, state?: string) {
    const fits = (task) => task.name.includes(name) && (!state || task.state === state);
    return (await this.until(({ tasks }) => tasks.some(fits))).tasks.find(fits);
  }

  /** A request of the API about this session. */
  async call(method, params = {}) {
    return (await this.#holdfast.api()).call(method, { sessionId: this.id, ...params });
  }

  send(text: string, delivery: Delivery = "after_turn") {
    return this.call("send_message", { message: message(text), delivery });
  }

  stop(scope?: StopScope) {
    return this.call("cancel_session", { scope });
  }

  /** Marks the task whose name contains this as Keep running. */
  async keep(name: string) {
    await this.call("keep_task_running", { taskId: (await this.task(name)).id, keep: true });
  }

  async state() {
    return (await this.call("get_session")).state;
  }

  page(query: Partial<RowQuery>) {
    return this.call("read_rows", { query: { at: { type: "end" }, limit: 200, ...query } });
  }

  /** The whole transcript, read backwards in pages of `limit` rows. */
  async rows(query: Partial<RowQuery> = {}) {
    let page = await this.page(query);
    const rows = page.rows;
    while (page.hasOlder) {
      page = await this.page({ ...query, at: { type: "before", row: rows[0].id } });
      rows.unshift(...page.rows);
    }
    return rows;
  }

  /** Opens the session as a window would, on a connection of its own. */
  async view(helper: string | null = null) {
    return (await this.#holdfast.connect()).subscribe({ type: "session", sessionId: this.id, helper });
  }

  frames() {
    return readFrames(`${this.#holdfast.sandbox.data}/logs/frames/${this.id}.jsonl`);
  }

  /** The parameters of each call of this method that Holdfast sent to the agent. */
  sent(method: string) {
    const calls = this.frames().filter(({ from, frame }) => from === "client" && frame.method === method);
    return calls.map(({ frame }) => frame.params);
  }
}

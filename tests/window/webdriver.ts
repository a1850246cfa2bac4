import { until } from "../harness/index.ts";

const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";

/** How the driver says that the page was loading, or that an element was replaced or covered just then. */
const PASSING = /stale element|no such frame|unload event|click intercepted|not interactable/;

const unlessPassing =
  <T>(instead: T) =>
  (error: Error) => {
    if (!PASSING.test(error.message)) throw error;
    console.warn(`Trying again after ${error.message}`);
    return instead;
  };

/** In the page. The driver clicks a place, from which the control may have moved: such a click must do nothing else. */
function aimAt(control) {
  window.clickLanded = false;
  const judge = (event) => {
    window.clickLanded = [control, ...(control.labels ?? [])].some((part) => part.contains(event.target));
    if (window.clickLanded) return;
    event.preventDefault();
    event.stopPropagation();
  };
  window.aiming?.abort();
  window.aiming = new AbortController();
  addEventListener("click", judge, { capture: true, once: true, signal: window.aiming.signal });
}

/** One run of the app under WebKitWebDriver. Commands go to its current window. */
export class App {
  #url: string;

  constructor(url: string) {
    this.#url = url;
  }

  static async launch(driver: string, binary: string) {
    const capabilities = { alwaysMatch: { "webkitgtk:browserOptions": { binary } } };
    const { sessionId } = await new App(driver).#command("POST", "/session", { capabilities });
    return new App(`${driver}/session/${sessionId}`);
  }

  /** Runs a function in the page, and waits for its promise. */
  evaluate(action: (...args) => unknown, ...args: unknown[]) {
    return this.#command("POST", "/execute/sync", { script: `return (${action})(...arguments)`, args });
  }

  /** One of the app's commands. Gives its result, or `{ refused }`. */
  invoke(command: string, args: object = {}) {
    const call = (command, args) => window.__TAURI_INTERNALS__.invoke(command, args).catch((refused) => ({ refused }));
    return this.evaluate(call, command, args);
  }

  text(selector = "body"): Promise<string> {
    return this.evaluate((selector) => document.querySelector(selector)?.innerText ?? "", selector);
  }

  shows(wanted: string, selector?: string) {
    return until(
      () => this.text(selector).catch(unlessPassing("")),
      (text) => text.includes(wanted),
    );
  }

  /** Waits until the page has learnt that its window is the active one. */
  async hasFocus() {
    await until(() => this.evaluate(() => document.hasFocus()));
  }

  /** Clicks the control with this accessible name, once there is one. */
  async click(name: string) {
    const attempt = async () => {
      const element = await this.#control(name);
      await this.evaluate(aimAt, { [ELEMENT]: element });
      await this.#command("POST", `/element/${element}/click`, {});
      return this.evaluate(() => window.clickLanded);
    };
    await until(() => attempt().catch(unlessPassing(false)));
  }

  async type(name: string, text: string) {
    await this.#command("POST", `/element/${await this.#control(name)}/value`, { text });
  }

  /** Goes to the window that `open` opens. */
  async inNewWindow(open: () => Promise<unknown>) {
    const handles = () => this.#command("GET", "/window/handles");
    const before = await handles();
    await open();
    const handle = await until(async () => (await handles()).find((handle) => !before.includes(handle)));
    await this.#command("POST", "/window", { handle });
  }

  async screenshot() {
    // WebKit waits for the next paint, which a page at rest does not have.
    await this.evaluate(() => void document.body.animate({ opacity: [1, 0.99] }, 2000));
    return Buffer.from(await this.#command("GET", "/screenshot"), "base64");
  }

  async #control(name: string) {
    const find = (name) =>
      [...document.querySelectorAll("button, a, input, textarea, [role]")].find((element) => {
        const names = [
          element.getAttribute("aria-label"),
          ...[...(element.labels ?? [])].map((label) => label.innerText),
        ];
        if (element.matches("button, a, [role=menuitem], [role=radio]")) names.push(element.innerText);
        return !element.disabled && names.some((text) => text?.trim().split("\n")[0] === name);
      }) ?? document.body.innerText;
    return (
      await until(
        () => this.evaluate(find, name).catch(unlessPassing("")),
        (found) => found[ELEMENT],
      )
    )[ELEMENT];
  }

  async #command(method: string, path: string, body?: object) {
    const response = await fetch(this.#url + path, { method, body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${method} ${path}: ${value.error}: ${value.message}`);
    return value;
  }
}

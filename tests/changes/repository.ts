import { execFileSync } from "node:child_process";
import type { FakeSession } from "../harness/fake/session.ts";
import { test as base } from "../harness/index.ts";
import type { Sandbox } from "../harness/sandbox.ts";

export const CART = Array.from({ length: 30 }, (_, line) => `const line${line + 1} = ${line + 1};\n`).join("");

/** The sandbox's project as a repository with one commit, which a bare `origin` beside it has too. */
export class Repository {
  #sandbox: Sandbox;

  constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
    // Git's upkeep after a commit or a push detaches itself, and would write in the repository behind the test's back.
    const noUpkeep = "[maintenance]\nauto = false\n[receive]\nautogc = false\n";
    sandbox.write(`${sandbox.home}/.gitconfig`, `[user]\nname = Test\nemail = test@example.com\n${noUpkeep}`);
    sandbox.write("cart.js", CART);
    sandbox.write("README.md", "# Shop\n");
    this.sh(`git init -qb main; git add -A; git commit -qm First
      git init -qb main --bare ../origin.git; git remote add origin "$PWD/../origin.git"; git push -qu origin main`);
  }

  sh(script: string, cwd = this.#sandbox.project) {
    return execFileSync("bash", ["-ec", script], {
      cwd,
      env: this.#sandbox.env,
      encoding: "utf8",
      stdio: "pipe",
    }).trimEnd();
  }

  /** The agent changes a file, and reports that it did. */
  edit(agent: FakeSession, path: string, content: string) {
    const file = this.#sandbox.write(`${agent.cwd}/${path}`, content);
    agent.tool(crypto.randomUUID(), { title: `Edit ${path}`, kind: "edit", locations: [{ path: file }] });
  }

  /** The agent runs a real command, and reports its output. */
  run(agent: FakeSession, command: string) {
    const id = crypto.randomUUID();
    agent.command(id, command);
    const lines = this.sh(`set +e; (${command}) 2>&1; printf '\\n%s' $?`, agent.cwd).split("\n");
    const status = Number(lines.pop());
    agent.output(id, lines.join("\n"));
    agent.exit(id, status);
  }

  /** Someone else pushes to `main`. */
  overtake() {
    this.sh("git clone -q ../origin.git ../other; cd ../other; git commit -q --allow-empty -m Theirs; git push -q");
  }

  /** Puts a stand-in for GitHub's program on the PATH. It writes its arguments and its input to `../gh.log`. */
  withGh(body = "echo https://github.com/shop/api/pull/7") {
    const { root, env } = this.#sandbox;
    this.#sandbox.write(
      `${root}/bin/gh`,
      `#!/bin/sh\n{ printf '%s\\n' "$@"; cat; } > '${root}/gh.log'\n${body}\n`,
      0o755,
    );
    env.PATH = `${root}/bin:${env.PATH}`;
  }

  /** An environment with only these programs on its PATH. */
  withOnly(...programs: string[]) {
    const { root, env } = this.#sandbox;
    this.sh(`mkdir ../few; for name in ${programs.join(" ")}; do ln -s "$(type -P $name)" ../few/; done`);
    return { ...env, PATH: `${root}/few` };
  }
}

export const test = base.extend<{ git: Repository }>({
  git: async ({ sandbox }, use) => {
    sandbox.settings({ hold: { grace: "100ms", debounce: "100ms" } });
    await use(new Repository(sandbox));
  },
});

export const FAKE = { agent: "fake" };

/** Each notice of the transcript, with its detail on the lines after it. */
export async function notices(session) {
  const rows = (await session.rows()).filter(({ body }) => body.type === "notice");
  return rows.map(({ text, body }) => [text, body.detail].filter(Boolean).join("\n"));
}

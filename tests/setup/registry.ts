import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { test as base } from "../harness/index.ts";
import type { Sandbox } from "../harness/sandbox.ts";

const PLATFORM = `${process.platform}-${{ x64: "x86_64", arm64: "aarch64" }[process.arch]}`;

export const sha256 = (bytes: Buffer) => createHash("sha256").update(bytes).digest("hex");

/** An ACP registry, a download site and an npm registry, all on loopback. */
export class Registry {
  url = "";
  /** The paths that were asked for. */
  asked: string[] = [];
  agents: object[] = [];
  #sandbox: Sandbox;
  #files = new Map<string, Buffer | ((response: ServerResponse) => unknown)>();
  server = createServer((request, response) => {
    const path = decodeURIComponent(request.url!);
    this.asked.push(path);
    const file = path === "/registry.json" ? Buffer.from(this.index) : this.#files.get(path);
    if (typeof file === "function") return file(response);
    response.statusCode = file ? 200 : 404;
    response.end(file);
  });

  constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
  }

  get index() {
    return JSON.stringify({ version: "1.0.0", agents: this.agents });
  }

  serve(path: string, file: Buffer | ((response: ServerResponse) => unknown)) {
    this.#files.set(path, file);
    return `${this.url}${path}`;
  }

  /** Lists the agent "Acme", in place of an earlier version. */
  list(distribution: object, version = "1.0.0") {
    this.agents = [{ id: "acme", name: "Acme", description: "Writes anvils.", version, distribution }];
  }

  listBinary(archive: string, more: object = {}, version = "1.0.0") {
    this.list({ binary: { [PLATFORM]: { archive, cmd: "./package/acme", ...more } } }, version);
  }

  /** An archive with these files under `package/`, in the format that its name says. */
  archive(name: string, files: Record<string, string>) {
    const cwd = mkdtempSync(`${this.#sandbox.tmp}/archive-`);
    for (const [path, text] of Object.entries(files)) this.#sandbox.write(`${cwd}/package/${path}`, text);
    if (name.endsWith(".zip")) execFileSync("zip", ["-qr", name, "package"], { cwd });
    else execFileSync("tar", ["-caf", name, "package"], { cwd });
    return readFileSync(`${cwd}/${name}`);
  }

  publishOnNpm(name: string, version: string, script: string, more: object = {}) {
    const manifest = { name, version, bin: { [name.split("/").at(-1)!]: "agent" }, ...more };
    const archive = this.archive("package.tgz", { "package.json": JSON.stringify(manifest), agent: script });
    const dist = { tarball: this.serve(`/tarballs/${name}-${version}.tgz`, archive) };
    const packument = { name, "dist-tags": { latest: version }, versions: { [version]: { ...manifest, dist } } };
    this.serve(`/${name}`, Buffer.from(JSON.stringify(packument)));
  }
}

export const test = base.extend<{ registry: Registry; script: string }>({
  registry: async ({ sandbox }, use) => {
    const registry = new Registry(sandbox);
    await once(registry.server.listen(0, "127.0.0.1"), "listening");
    registry.url = `http://127.0.0.1:${(registry.server.address() as AddressInfo).port}`;
    sandbox.settings({ agents: undefined, registry: `${registry.url}/registry.json` });
    Object.assign(sandbox.env, { npm_config_registry: registry.url, npm_config_offline: undefined });
    await use(registry);
    registry.server.close();
    registry.server.closeAllConnections();
  },

  // A program that is the fake agent, and notes in the home folder how it was started.
  script: async ({ fake, sandbox }, use) => {
    sandbox.settings({ agents: { fake: undefined } });
    await use(`#!/bin/sh\necho "$* $ACME_MODE" > "$HOME/started"\nexec ${fake.command}\n`);
  },
});

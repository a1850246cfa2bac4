import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, readlinkSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { gunzipSync } from "node:zlib";
import { background, expect } from "../harness/index.ts";
import { test as base } from "./desktop.ts";

const CHECKOUT = resolve(import.meta.dirname, "../..");
const tool = (name: string, ...args: string[]) => execFileSync(name, args, { encoding: "utf8", stdio: "pipe" });

/** Here the programs under test are those of the package, unpacked away from the checkout. */
const test = base.extend<object, { root: string }>({
  root: [
    async ({}, use) => {
      const root = realpathSync(mkdtempSync(`${tmpdir()}/hf-package-`));
      await use(root);
      rmSync(root, { recursive: true });
    },
    { scope: "worker" },
  ],
  programs: [
    async ({ programs, root }, use) => {
      const script = `${CHECKOUT}/scripts/package.mjs`;
      const deb = tool(process.execPath, script, "--debug", "--from", programs, "--to", root).trim();
      tool("dpkg-deb", "--raw-extract", deb, `${root}/files`);
      await use(`${root}/files/usr/bin`);
    },
    { scope: "worker", timeout: 120_000 },
  ],
});

// One worker, so that the package is built once.
test.describe.configure({ mode: "default" });

test("the package has what a desktop needs, names its dependencies, and needs no checkout", ({ programs, root }) => {
  const file = (path: string) => readFileSync(`${root}/files/${path}`);
  expect(String(file("DEBIAN/control"))).toMatch(/^Depends: libc6 \(>= .*libwebkit2gtk-4\.1-0.*, git$/m);
  expect(tool("desktop-file-validate", `${root}/files/usr/share/applications/holdfast-desktop.desktop`)).toBe("");
  expect(String(file("usr/share/icons/hicolor/scalable/apps/holdfast.svg"))).toContain("<svg");
  for (const script of [
    "bash-completion/completions/holdfast",
    "zsh/vendor-completions/_holdfast",
    "fish/vendor_completions.d/holdfast.fish",
  ]) {
    expect(String(file(`usr/share/${script}`))).toContain("after-background");
  }
  expect(String(file("usr/share/doc/holdfast/copyright"))).toContain("MIT License");
  const notices = String(gunzipSync(file("usr/share/doc/holdfast/third-party-licences.gz")));
  for (const notice of [/^tokio \d/m, /^svelte \d/m, /SIL OPEN FONT LICENSE/]) expect(notices).toMatch(notice);
  for (const name of ["holdfast", "holdfast-desktop"]) {
    expect(readFileSync(`${programs}/${name}`).includes(`${CHECKOUT}/dist`), `${name} names dist/`).toBe(false);
  }
});

test("the packaged app holds for a task and shows its continuation, through an upgrade", async ({
  desktop,
  holdfast,
  sandbox,
  model,
  root,
}) => {
  const build = sandbox.job("build");
  model.on("Start the build", background(build.command, "Run the build"), "It is running.");
  model.afterTask("Run the build", "The build passed.");

  const app = await desktop.launch();
  await app.type("Folder", sandbox.project);
  await app.click("Claude");
  await app.type("Message", "Start the build in the background");
  await app.click("Start");
  await app.click("Yes");
  await app.shows("Waiting on background task (1)");
  // The desktop finds the window's icon by its class.
  const entry = sandbox.read(`${root}/files/usr/share/applications/holdfast-desktop.desktop`);
  expect((await sandbox.spawn("wmctrl", ["-lx"]).exited).stdout).toContain(` ${/WMClass=(.*)/.exec(entry)![1]}.`);

  // As dpkg does it: a new file takes the name of each program.
  const { hostPid } = await holdfast.api();
  for (const name of ["holdfast", "holdfast-desktop"]) {
    const program = `${root}/files/usr/bin/${name}`;
    tool("cp", program, `${program}.new`);
    tool("mv", `${program}.new`, program);
  }
  expect(readlinkSync(`/proc/${hostPid}/exe`)).toBe(`${holdfast.program} (deleted)`);
  build.finish();
  expect(await app.shows("The build passed.")).toMatch(/Continued after .Run the build.*The build passed/s);

  // The old host starts its own program for the demo, and the old app starts the next host.
  await (await holdfast.start("Build", { agent: "demo" })).holding();
  await holdfast.stopHost();
  await expect.poll(async () => (await holdfast.json("host", "status")).running).toBe(true);
  expect(await (await fetch((await holdfast.serve()).origin)).text()).toContain("<title>Holdfast</title>");
});

// Builds the Debian package, and prints its path. `--debug` packages the debug programs.
// `--from FOLDER` takes programs that are built already, and `--to FOLDER` is where the package goes.
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";
import { buildPrograms, TARGET } from "./build.mjs";
import { thirdPartyLicences } from "./licences.mjs";
import { findOnPath } from "./path.mjs";
import { fail, read, run } from "./run.mjs";
import { setUpApp } from "./setup.mjs";

const PROGRAMS = ["holdfast", "holdfast-desktop"];
const DOCS = "usr/share/doc/holdfast";
const FILES = {
  "usr/share/applications/holdfast-desktop.desktop": "packaging/holdfast-desktop.desktop",
  "usr/share/icons/hicolor/scalable/apps/holdfast.svg": "static/icon.svg",
  "usr/share/icons/hicolor/128x128/apps/holdfast.png": "src-tauri/app/icons/128x128.png",
  "usr/share/icons/hicolor/512x512/apps/holdfast.png": "src-tauri/app/icons/icon.png",
  [`${DOCS}/copyright`]: "LICENSE",
  ...Object.fromEntries(
    ["README.md", "CHANGELOG.md", ...readdirSync("docs").map((page) => `docs/${page}`)].map((file) => [
      `${DOCS}/${file}`,
      file,
    ]),
  ),
};
const COMPLETIONS = {
  bash: "usr/share/bash-completion/completions/holdfast",
  zsh: "usr/share/zsh/vendor-completions/_holdfast",
  fish: "usr/share/fish/vendor_completions.d/holdfast.fish",
};

const { values } = parseArgs({
  options: { debug: { type: "boolean" }, from: { type: "string" }, to: { type: "string" } },
});
if (!findOnPath("dpkg")) fail("The package is built on Debian or a system based on it. See docs/install.md.");
if (!values.from) setUpApp();
const programs = resolve(values.from ?? buildPrograms(values.debug ? "debug" : "release"));
const destination = resolve(values.to ?? join(TARGET, "package"));

// The modes in the package must not depend on who builds it.
process.umask(0o022);
mkdirSync(destination, { recursive: true });
const work = mkdtempSync(join(destination, "unpacked-"));
process.on("exit", () => rmSync(work, { recursive: true, force: true }));
const root = join(work, "root");

for (const name of PROGRAMS) {
  cpSync(join(programs, name), place(`usr/bin/${name}`));
  chmodSync(place(`usr/bin/${name}`), 0o755);
}
for (const [path, source] of Object.entries(FILES)) writeFileSync(place(path), readFileSync(source));
for (const [shell, path] of Object.entries(COMPLETIONS)) writeFileSync(place(path), holdfast("completions", shell));
writeFileSync(place(`${DOCS}/third-party-licences.gz`), gzipSync(thirdPartyLicences()));

/** @type {Record<string, string>} */
const fields = {
  // A tilde sorts before the release, as a pre-release's hyphen is meant to.
  version: holdfast("--version").replace("holdfast ", "").trim().replace("-", "~") + (values.debug ? "~debug" : ""),
  architecture: read(["dpkg", "--print-architecture"]).trim(),
  size: String(parseInt(read(["du", "--summarize", "--apparent-size", "--block-size=1024", root]))),
  libraries: libraries(),
};
const control = readFileSync("packaging/control", "utf8").replace(/\$\{(\w+)\}/g, (_, name) => fields[name]);
writeFileSync(place("DEBIAN/control"), control);

const file = join(destination, `holdfast_${fields.version}_${fields.architecture}.deb`);
const compression = values.debug ? "-Znone" : "-Zxz";
run(["dpkg-deb", "--root-owner-group", compression, "--build", root, file], { stdio: ["ignore", "ignore", "inherit"] });
console.log(file);

/**
 * A file's place in the package, with its folder made.
 * @param {string} path
 */
function place(path) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  return join(root, path);
}

/** @param {string[]} args */
function holdfast(...args) {
  return read([place("usr/bin/holdfast"), ...args]);
}

/** The packages that hold what the programs link, in the oldest versions that will do. */
function libraries() {
  // dpkg-shlibdeps wants a source package around it, and an empty one is enough. DEBIAN marks the root.
  mkdirSync(join(root, "DEBIAN"));
  mkdirSync(join(work, "debian"));
  writeFileSync(join(work, "debian/control"), "");
  const linked = PROGRAMS.map((name) => place(`usr/bin/${name}`));
  return read(["dpkg-shlibdeps", "-O", "--warnings=0", ...linked], { cwd: work })
    .replace("shlibs:Depends=", "")
    .trim();
}

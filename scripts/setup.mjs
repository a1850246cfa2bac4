// Installs what a machine with only Rust and Node lacks. With nothing missing it runs no installer.
import { existsSync, readFileSync } from "node:fs";
import { CHROMIUM_NAMES, findOnPath } from "./path.mjs";
import { fail, output, run } from "./run.mjs";

/** build-essential brings dpkg-dev, which builds the package. */
const APP_PACKAGES = [
  "build-essential",
  "pkg-config",
  "libwebkit2gtk-4.1-dev",
  "libdbus-1-dev",
  "ca-certificates",
  "git",
];

/** The Debian package for each program that the tests run. */
const TEST_PROGRAMS = {
  Xvfb: "xvfb",
  WebKitWebDriver: "webkit2gtk-driver",
  "dbus-daemon": "dbus",
  "dbus-monitor": "dbus-bin",
  openbox: "openbox",
  wmctrl: "wmctrl",
  script: "bsdutils",
  xdotool: "xdotool",
  xclip: "xclip",
  zip: "zip",
  bzip2: "bzip2",
  ssh: "openssh-client",
  sshd: "openssh-server",
  sqlite3: "sqlite3",
  openssl: "openssl",
  zbarimg: "zbar-tools",
  prlimit: "util-linux",
  "desktop-file-validate": "desktop-file-utils",
  zsh: "zsh",
  fish: "fish",
  pgrep: "procps",
  "gnome-keyring-daemon": "gnome-keyring",
  "secret-tool": "libsecret-tools",
};

export function setUpApp() {
  setUp([]);
}

/** A minimal Rust toolchain has neither tool. */
export function setUpLint() {
  setUp([]);
  const lacks = (/** @type {string} */ tool) => !output(["cargo", tool, "--version"], { stderr: "ignore" });
  if (["fmt", "clippy"].some(lacks)) run(["rustup", "component", "add", "rustfmt", "clippy"]);
}

export function setUpTests() {
  const missing = Object.entries(TEST_PROGRAMS).flatMap(([program, name]) => (findOnPath(program) ? [] : [name]));
  setUp(findOnPath(...CHROMIUM_NAMES) ? missing : [...missing, "chromium"]);
  if (lacksNpmPackages("tests/agents")) {
    run(["npm", "ci", "--ignore-scripts"], { cwd: "tests/agents" });
    // The one install script that is needed: it links OpenCode's program for this processor.
    run(["npm", "rebuild", "opencode-ai"], { cwd: "tests/agents" });
  }
}

/** Zed draws with Vulkan, which Mesa provides where there is no GPU. */
export function setUpZed() {
  setUp(["mesa-vulkan-drivers"].filter((name) => !findOnPath("dpkg-query") || lacksSystemPackage(name)));
}

/** @param {string[]} missingTools */
function setUp(missingTools) {
  if (!findOnPath("cargo")) fail("Holdfast is built with Rust, and cargo is not on PATH. See https://rustup.rs.");
  if (findOnPath("apt-get")) {
    installSystemPackages([...APP_PACKAGES.filter(lacksSystemPackage), ...missingTools]);
  } else {
    const names = [...APP_PACKAGES, ...missingTools].join(", ");
    console.error(`This system has no apt-get. If a step fails, install its equivalents of: ${names}.`);
  }
  if (lacksNpmPackages(".")) run(["npm", "ci", "--include=dev"]);
}

/** @param {string} name */
function lacksSystemPackage(name) {
  const states = output(["dpkg-query", "--show", "--showformat=${db:Status-Status}\n", name], { stderr: "ignore" });
  return !states?.split("\n").includes("installed");
}

/** @param {string[]} names */
function installSystemPackages(names) {
  if (!names.length) return;
  const update = ["apt-get", "update"];
  const install = ["apt-get", "install", "--yes", "--no-install-recommends", ...names];
  const root = process.getuid?.() === 0;
  if (!root && output(["sudo", "--non-interactive", "true"], { stderr: "ignore" }) === undefined) {
    const both = `${update.join(" ")} && ${install.join(" ")}`;
    const command = `${findOnPath("sudo") ? "sudo sh" : "su"} -c '${both}'`;
    fail(
      `Some system packages are missing, and installing them needs root. Run this, then try again:\n\n  ${command}\n`,
    );
  }
  const asRoot = [...(root ? [] : ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive"];
  run([...asRoot, ...update]);
  run([...asRoot, ...install]);
}

/**
 * Compares the lock file with npm's own record of what it has installed.
 * @param {string} folder
 */
function lacksNpmPackages(folder) {
  /** @type {(file: string) => Record<string, { version?: string, optional?: boolean }>} */
  const packages = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")).packages : {});
  const installed = packages(`${folder}/node_modules/.package-lock.json`);
  return Object.entries(packages(`${folder}/package-lock.json`)).some(
    ([path, { version, optional }]) => path && !optional && installed[path]?.version !== version,
  );
}

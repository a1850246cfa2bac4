import { existsSync, readFileSync } from "node:fs";
import Ajv from "ajv/dist/2020.js";
import { AGENT_PACKAGES } from "./agents.ts";

export type LoggedFrame = { ms: number; from: "client" | "agent"; frame };

/** The last line is left out until it is whole. */
export function readFrames(file: string): LoggedFrame[] {
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line));
}

// The schemas' formats are Rust's number types, and their ranges are given as well.
const ajv = new Ajv({ strict: false, validateFormats: false });

/** The published definition of a method's parameters or result. The unstable schema contains the stable one. */
function validator(version: number, method: string, part: "params" | "result") {
  const key = `v${version}`;
  if (!ajv.schemas[key]) {
    const file = `${AGENT_PACKAGES}/@agentclientprotocol/sdk/schema/${key}/schema.unstable.json`;
    ajv.addSchema({ $defs: JSON.parse(readFileSync(file, "utf8")).$defs }, key);
  }
  const definitions = ajv.schemas[key]!.schema.$defs;
  const name = Object.keys(definitions).find(
    (name) => definitions[name]["x-method"] === method && name.endsWith("Response") === (part === "result"),
  );
  return name && ajv.getSchema(`${key}#/$defs/${name}`);
}

/** Each frame that Holdfast sent against the published schema. Methods that begin with `_` are extensions. */
export function schemaFaults(frames: LoggedFrame[]) {
  const faults: string[] = [];
  const asked = new Map<unknown, string>();
  let version = 1;
  for (const { from, frame } of frames) {
    // The log keeps a line that was not JSON as null.
    if (!frame) continue;
    version = (frame.params ?? frame.result)?.protocolVersion ?? version;
    if (from === "agent") {
      if (frame.method) asked.set(frame.id, frame.method);
      continue;
    }
    const fault = (why: string) => faults.push(`${why} in v${version}: ${JSON.stringify(frame).slice(0, 600)}`);
    const method = frame.method ?? asked.get(frame.id);
    const part = frame.method ? "params" : "result";
    if (frame.jsonrpc !== "2.0") fault("Not JSON-RPC 2.0");
    else if (frame.error) {
      if (!Number.isInteger(frame.error.code) || typeof frame.error.message !== "string") fault("Not an error");
    } else if (!method) fault("An answer to nothing");
    else if (!method.startsWith("_")) {
      const validate = validator(version, method, part);
      if (!validate) fault("No such method");
      else if (!validate(frame[part])) fault(ajv.errorsText(validate.errors));
    }
  }
  return faults;
}

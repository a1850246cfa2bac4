import { readdirSync } from "node:fs";
import { readBack, unpack } from "../formats/sample.ts";
import { sql } from "./database.ts";
import { BRISK, expect, states, test, textsOf } from "./stories.ts";

const samples = readdirSync(`${import.meta.dirname}/../formats`).flatMap(
  (name) => /^(\d+)\.json$/.exec(name)?.[1] ?? [],
);

for (const format of new Set(["4", ...samples])) {
  test(`a data folder of format ${format} opens whole, and work goes on in it`, async ({ holdfast, sandbox, fake }) => {
    sandbox.settings(BRISK);
    // The sample's other machine is down.
    sandbox.write(`${sandbox.root}/bin/ssh`, "#!/bin/sh\nexit 255\n", 0o755);
    sandbox.env.PATH = `${sandbox.root}/bin:${sandbox.env.PATH}`;
    const { readable, far, crashed } = await unpack(format, sandbox);
    const ids = readable.sessions.map(({ shown }) => shown.session.id);

    expect(await readBack(holdfast, ids)).toMatchObject(readable);
    expect(await holdfast.ok("search", "cafe")).toContain("café");
    const copy = await holdfast.session(far).show();
    expect([textsOf(copy, "assistant"), copy.queue]).toMatchObject([["Seen from afar."], [{ text: "Kept for later" }]]);
    const recovered = await holdfast.session(crashed).show();
    expect([textsOf(recovered, "assistant"), states(recovered)]).toEqual([["Half a sentence"], ["ended_with_session"]]);

    fake.on("Go on", (agent) => agent.say("Going on."));
    expect(await holdfast.ok("send", ids[0], "Go on")).toContain("Going on.");
    expect(await sql(sandbox, "PRAGMA foreign_key_check; PRAGMA integrity_check")).toBe("ok");
  });
}

import { readdirSync } from "node:fs";
import { crc32, deflateSync } from "node:zlib";

/** A square of teal. */
export function png(side = 48) {
  const chunk = (type: string, data: Buffer) => {
    const framed = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
    framed.writeUInt32BE(data.length);
    framed.writeUInt32BE(crc32(framed.subarray(4, -4)), framed.length - 4);
    return framed;
  };
  const line = [0, ...Array(side).fill([76, 195, 176]).flat()];
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.from([0, 0, 0, side, 0, 0, 0, side, 8, 2, 0, 0, 0])),
    chunk("IDAT", deflateSync(Buffer.from(Array(side).fill(line).flat()))),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

/** 5 MB in which every line differs. */
export const longText = () =>
  Array.from({ length: 100_000 }, (_, line) => `${String(line).padStart(6, "0")} é ${"x".repeat(39)}\n`).join("");

/** The names of the uploads in the data folder. */
export function uploads({ data }) {
  const folder = `${data}/attachments`;
  return namesIn(folder).flatMap((id) => namesIn(`${folder}/${id}`));
}

/** An upload can be discarded between the two listings. */
function namesIn(folder: string) {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (error.code === "ENOENT") return [];
    throw error;
  }
}

/** The blocks of the latest prompt that the fake agent got. */
export const lastPrompt = (fake) => fake.calls("session/prompt").at(-1)?.prompt;

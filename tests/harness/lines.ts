import type { Socket } from "node:net";

/** Hears each whole line. Tests kill the other end, which can cut a line short or reset the socket at any moment. */
export function onLines(socket: Socket, hear: (line: string) => unknown) {
  let begun = "";
  socket.on("error", () => socket.destroy());
  socket.setEncoding("utf8").on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = begun + lines[0];
    begun = lines.pop()!;
    for (const line of lines) hear(line);
  });
}

/** The last `count` names of a path. */
export function pathEnd(path: string, count = 1): string {
  return path.split("/").filter(Boolean).slice(-count).join("/") || path;
}

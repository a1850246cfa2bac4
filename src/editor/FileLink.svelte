<!-- @component Opens a file of the shown session's project in the user's editor. With no location it is only its children. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import { call, Problem, toProblem, type Location, type SessionSummary } from "../api";
  import { shownSession } from "../app/route";
  import { report } from "../design/toasts.svelte";
  import { sessionList } from "../sessions/list.svelte";

  let { location, children }: { location: Location | null; children: Snippet } = $props();

  /** Agents often give only the end of a path. */
  async function search({ id, cwd }: SessionSummary, end: string, otherwise?: string): Promise<string> {
    const { root, paths } = await call("find_files", { sessionId: id, cwd, query: end, rescan: true });
    const [found, other] = paths.includes(end) ? [end] : paths.filter((path) => path.endsWith(`/${end}`));
    if (!found && otherwise) return otherwise;
    if (!found) throw new Problem("not_found", `There is no file ${end} in ${cwd}.`);
    if (other) throw new Problem("ambiguous", `More than one file is called ${end}, such as ${found} and ${other}.`);
    return `${root}/${found}`;
  }

  async function open({ path, line }: Location) {
    const session = sessionList.sessions.find(({ id }) => id === shownSession());
    const relative = session && !/^([/~]|\w:[\\/])/.test(path);
    if (session?.remote) {
      // The editor's machine cannot tell whether the file exists, so the session's is asked first.
      const whole = relative ? await search(session, path, `${session.cwd}/${path}`) : path;
      return call("open_in_editor", { path: whole, line, machine: session.remote.machine });
    }
    try {
      await call("open_in_editor", { path: relative ? `${session.cwd}/${path}` : path, line });
    } catch (thrown) {
      if (!relative || toProblem(thrown).code !== "not_found") throw thrown;
      await call("open_in_editor", { path: await search(session, path), line });
    }
  }

  function activate(event: MouseEvent | KeyboardEvent) {
    if (!location || ("key" in event && event.key !== "Enter")) return;
    // A drag that selects the name is not a click on it.
    if ("key" in event || getSelection()?.isCollapsed !== false) open(location).catch(report);
  }
</script>

<!-- A button would not wrap with the text around it. The title has the path, since a link's words may be any. -->
{#if location}<span
    role="link"
    tabindex="0"
    title="Open {location.path} in the editor"
    onclick={activate}
    onkeydown={activate}
  >
    {@render children()}
  </span>{:else}{@render children()}{/if}

<style>
  span {
    border-radius: 4px;
    cursor: pointer;
    text-decoration: underline dotted var(--text-muted);
    text-underline-offset: 3px;
  }
  span:hover {
    color: var(--accent);
    text-decoration: underline;
  }
</style>

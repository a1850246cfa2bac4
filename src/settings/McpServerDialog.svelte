<script lang="ts">
  import { untrack } from "svelte";
  import { setup } from "../agents/setup.svelte";
  import FormDialog from "../design/FormDialog.svelte";
  import { save, type Change } from "./save";

  /** `editing` is the name of the server to change. Without it, one is added. */
  let { editing, onclose }: { editing?: string; onclose: () => void } = $props();
  const servers = $derived(setup.state?.settings?.mcpServers ?? {});
  const before = untrack(() => (editing === undefined ? undefined : servers[editing]));

  let name = $state("");
  let target = $state(before ? (before.type === "http" ? before.url : before.command) : "");
  const pairsBefore = Object.entries(before ? (before.type === "http" ? before.headers : before.env) : {});
  let pairs = $state(pairsBefore.map(([key, value]) => `${key}=${value}`).join("\n"));
  const remote = $derived(/^\s*https?:\/\//.test(target));

  function readPairs() {
    const entries = pairs.split("\n").flatMap((line, index) => {
      if (!line.trim()) return [];
      const [, key, value] = /^\s*([^\s=:]+)\s*[=:](.*)$/.exec(line) ?? [];
      if (key === undefined || value === undefined) throw new Error(`Write line ${index + 1} as NAME=value.`);
      return [[key, value.trim()] as const];
    });
    return entries.length ? Object.fromEntries(entries) : null;
  }

  function submit() {
    const server = editing ?? name.trim();
    if (editing === undefined && Object.hasOwn(servers, server))
      throw new Error(`There is a server named ${server} already. Choose another name.`);
    const used = remote ? { url: target, headers: readPairs() } : { command: target, env: readPairs() };
    const table = { command: null, args: null, env: null, url: null, headers: null, ...used };
    return save(...Object.entries(table).map(([key, value]): Change => [["mcp_servers", server, key], value ?? null]));
  }
</script>

<FormDialog title={editing ?? "Add an MCP server"} {submit} {onclose}>
  {#if editing === undefined}<label>Name <input bind:value={name} required pattern=".*\S.*" /></label>{/if}
  <label>
    Command or URL
    <input class="mono" bind:value={target} required spellcheck="false" placeholder="my-server --stdio" />
  </label>
  <label>
    {remote ? "Headers" : "Environment variables"}
    <textarea class="mono" rows="3" bind:value={pairs} spellcheck="false" placeholder="NAME=value"></textarea>
  </label>
  <p class="muted small">One a line. They are saved in the settings file as plain text.</p>
</FormDialog>

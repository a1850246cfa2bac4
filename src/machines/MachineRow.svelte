<script lang="ts">
  import Trash from "@lucide/svelte/icons/trash";
  import type { Machine } from "../api";
  import { navigate } from "../app/route";
  import Badge from "../design/Badge.svelte";
  import Button from "../design/Button.svelte";
  import Row from "../design/Row.svelte";
  import { chosen } from "./chosen.svelte";
  import Mend from "./Mend.svelte";
  import RemoveDialog from "./RemoveDialog.svelte";

  const BADGES = {
    connected: { text: "connected", tone: "success" },
    connecting: { text: "connecting…", tone: "neutral" },
    down: { text: "down", tone: "warning" },
  } as const;

  let { machine }: { machine: Machine } = $props();
  const { name, reach, link, sessions } = $derived(machine);
  let removing = $state(false);

  function start() {
    chosen.machine = name;
    navigate("#/new");
  }
</script>

<Row
  {name}
  code={reach.type === "ssh" ? reach.destination : reach.command}
  problem={link.type === "down" ? link.problem : null}
>
  {#snippet badges()}
    <Badge {...BADGES[link.type]} />
    {#if sessions > 0}<span class="muted small">{sessions} {sessions === 1 ? "session" : "sessions"}</span>{/if}
  {/snippet}
  {#if link.type === "connected"}<Button onclick={start}>New session</Button>{/if}
  <Mend {name} />
  <Button variant="quiet" icon={Trash} label="Remove {name}" onclick={() => (removing = true)} />
</Row>

{#if removing}<RemoveDialog {machine} onclose={() => (removing = false)} />{/if}

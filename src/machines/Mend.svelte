<!-- @component What the user can do about a machine that is down. Nothing while it is not. -->
<script lang="ts">
  import { call, type MachineName } from "../api";
  import Button from "../design/Button.svelte";
  import { report } from "../design/toasts.svelte";
  import { machines } from "./machines.svelte";

  let { name }: { name: MachineName } = $props();
  const link = $derived(machines.find(name)?.link);
  let copying = $state(false);

  async function install() {
    copying = true;
    await call("install_on_machine", { name }).catch(report);
    copying = false;
  }
</script>

{#if copying}
  <Button disabled>Copying Holdfast…</Button>
{:else if link?.type === "down"}
  {#if link.canInstall}<Button variant="primary" onclick={install}>Copy Holdfast over</Button>{/if}
  <Button onclick={() => call("reconnect_machine", { name }).catch(report)}>Try again</Button>
{/if}

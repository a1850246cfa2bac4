<script lang="ts">
  import { setup } from "../agents/setup.svelte";
  import { call } from "../api";
  import Button from "../design/Button.svelte";
  import Callout from "../design/Callout.svelte";
  import Failure from "../design/Failure.svelte";
  import { report } from "../design/toasts.svelte";
  import { sessionList } from "../sessions/list.svelte";

  // What keeps the whole window from the host is in the banner, and is no mistake in the file.
  const problem = $derived(setup.problem?.message === sessionList.problem?.message ? null : setup.problem);

  function open(path: string) {
    const line = Number(/, line (\d+):/.exec(setup.problem?.message ?? "")?.[1] ?? 1);
    call("open_in_editor", { path, line }).catch(report);
  }
</script>

<Failure {problem}>
  <div class="line wrap">
    {#if setup.state}
      {const path = $derived(setup.state.settingsPath)}
      <Button onclick={() => open(path)}>Open in editor</Button>
    {/if}
    <Button onclick={() => setup.refresh()}>Read it again</Button>
  </div>
</Failure>
{#if setup.state?.settings && !setup.agents.some(({ agent }) => agent.default)}
  {const id = $derived(setup.state.settings.defaultAgent)}
  <Callout level="warning" message="The default agent, “{id}”, is not known. Install it, or choose another." />
{/if}

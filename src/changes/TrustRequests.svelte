<!-- @component The commands that the repository asks to run, and that the user has not trusted. -->
<script lang="ts">
  import { call, type ProjectCommand, type SessionSummary } from "../api";
  import Button from "../design/Button.svelte";
  import Callout from "../design/Callout.svelte";
  import { Reading } from "../design/reading.svelte";
  import { report } from "../design/toasts.svelte";
  import { getOpenSession } from "./review.svelte";

  let { session }: { session: SessionSummary } = $props();

  const WHEN = { on_complete: "after each completed turn", worktree_setup: "in each new worktree" };
  const { id: sessionId, review } = getOpenSession();
  const folder = $derived(session.cwd);
  const commands = new Reading(() => {
    void review.revision;
    return call("list_project_commands", { sessionId, folder });
  });

  async function trust(command: ProjectCommand) {
    await call("trust_command", { sessionId, folder, command: { ...command, trusted: true } });
    review.refresh();
  }
</script>

{#if commands.problem?.code === "settings"}<Callout level="warning" message={commands.problem.message} />{/if}
{#each commands.value?.filter(({ trusted }) => !trusted) ?? [] as own (own.hook)}
  <Callout
    level="warning"
    message="This repository's .holdfast.toml asks to run a command as you, {WHEN[
      own.hook
    ]}. It does not run until you trust it."
    announce={false}
  >
    <!-- Whole, and not in a box that scrolls, so that no part of it is out of sight above the button. -->
    <code class="verbatim">{own.command}</code>
    <div><Button onclick={() => trust(own).catch(report)}>Trust this command</Button></div>
  </Callout>
{/each}

<!-- @component The settings screen's sections for the user's commands and for the worktrees that exist. -->
<script lang="ts">
  import { call, type SettingValues } from "../api";
  import Failure from "../design/Failure.svelte";
  import { Reading } from "../design/reading.svelte";
  import Row from "../design/Row.svelte";
  import Section from "../design/Section.svelte";
  import Setting from "../settings/Setting.svelte";
  import RemoveWorktree from "./RemoveWorktree.svelte";
  import { counted } from "./wording";

  let { hooks }: { hooks: SettingValues["hooks"] } = $props();

  const SETTINGS = [
    ["on_complete", "After a completed turn", "A shell command, run in the session's folder.", "None"],
    ["time_limit", "Its time limit", "The session settles once the command has ended."],
    ["worktree_setup", "In a new worktree", "A shell command, run before the agent begins.", "None"],
    ["setup_time_limit", "Time limit for the set-up", "The agent begins anyway after this."],
  ] as const;

  let removals = $state(0);
  const worktrees = new Reading(() => {
    void removals;
    return call("list_worktrees", {});
  });
</script>

<Section title="Commands">
  <ul class="card">
    {#each SETTINGS as [key, name, description, placeholder] (key)}
      <Setting {name} {description} key="hooks.{key}" value={hooks[key] ?? ""} {placeholder} />
    {/each}
  </ul>
</Section>

<Failure problem={worktrees.problem} />
{#if worktrees.value?.length}
  <Section title="Worktrees">
    <ul class="card">
      {#each worktrees.value as worktree (worktree.path)}
        {const { branch, project, sessions, path } = $derived(worktree)}
        <Row name={branch} description="{project} · {counted(sessions.length, 'session')}" code={path}>
          <RemoveWorktree {worktree} onremoved={() => removals++} />
        </Row>
      {/each}
    </ul>
  </Section>
{/if}

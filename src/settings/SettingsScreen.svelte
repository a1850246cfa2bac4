<script lang="ts">
  import { setup } from "../agents/setup.svelte";
  import Screen from "../app/Screen.svelte";
  import HookSettings from "../changes/HookSettings.svelte";
  import Row from "../design/Row.svelte";
  import Section from "../design/Section.svelte";
  import McpServers from "./McpServers.svelte";
  import Setting from "./Setting.svelte";
  import SettingsMistake from "./SettingsMistake.svelte";

  const TIMES = [
    ["cap", "Longest wait", "How long background work may hold a session after its latest turn."],
    ["cap_warning", "Warning before the end", "When to tell you that the wait is nearly over."],
    ["cap_grace", "Time to finish", "How long a reply under way may go on once the wait is over."],
    ["grace", "Wait for a continuation", "How long an agent has to carry on after a task ends."],
    ["debounce", "Quiet time", "The silence that counts as idle, for agents that do not say so."],
    ["goal_pause", "Pause in a goal", "How long after a reply Codex may still go on towards a goal."],
    ["warm_for", "Keep agents warm for", "How long an agent stays open after its session settles."],
  ] as const;

  const values = $derived(setup.state?.settings);
  setup.refresh();
</script>

<Screen title="Settings">
  <SettingsMistake />
  {#if values}
    <Section title="General">
      <ul class="card">
        <Setting
          name="Theme"
          description="Applies at once, in every window."
          key="theme"
          value={values.theme}
          choices={[
            ["system", "Follow the system"],
            ["light", "Light"],
            ["dark", "Dark"],
          ]}
        />
        <Setting
          name="Notifications"
          description="When a session that is not in front ends or needs you."
          key="notifications"
          value={values.notifications}
        />
        <Setting
          name="Editor"
          description={"The command that opens files. It may use {path} and {line}."}
          key="editor"
          value={values.editor ?? ""}
          placeholder="The first one found"
        />
        <Setting
          name="Remote editor"
          description={"For files on another machine. It uses {host} too."}
          key="remote_editor"
          value={values.remoteEditor ?? ""}
          placeholder="VS Code or Zed"
        />
      </ul>
    </Section>

    <Section title="Agents">
      <ul class="card">
        <Setting
          name="Default agent"
          description="For a session that names none."
          key="default_agent"
          value={values.defaultAgent ?? ""}
          choices={[
            ["", "The first one installed"],
            ...setup.agents.map(({ agent }): [string, string] => [agent.id, agent.name]),
          ]}
        />
        <Setting
          name="Requests outside a turn"
          description="What to answer when an agent that carries on by itself asks for a permission."
          key="permissions.out_of_turn"
          value={values.outOfTurn}
          choices={[
            ["ask", "Ask me"],
            ["deny", "Deny"],
            ["allow", "Allow without asking"],
          ]}
        />
        <Setting
          name="Registry"
          description="A URL or a file that lists more agents."
          key="registry"
          value={values.registry ?? ""}
          placeholder="The ACP registry"
        />
        <Row name="Commands and protocols" description="Each agent has its own.">
          <a href="#/agents">Open Agents</a>
        </Row>
      </ul>
    </Section>

    <Section title="Background work">
      <ul class="card">
        {#each TIMES as [key, name, description] (key)}
          <Setting {name} {description} key="hold.{key}" value={values.holdTimes[key] ?? ""} />
        {/each}
        <Setting
          name="Warm agents"
          description="How many of the most recent sessions keep theirs."
          key="hold.warm_sessions"
          value={values.warmSessions}
        />
      </ul>
    </Section>

    <HookSettings hooks={values.hooks} />

    <McpServers servers={values.mcpServers} />

    <Section title="Debugging">
      <ul class="card">
        <Setting
          name="Frame log"
          description="Writes all that passes to and from agents into logs/frames, with keys left out."
          key="debug.frame_log"
          value={values.frameLog}
        />
      </ul>
    </Section>
    <p class="muted small verbatim">Changes are saved at once, in {setup.state?.settingsPath}</p>
  {/if}
</Screen>

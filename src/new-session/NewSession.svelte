<script lang="ts" module>
  import type { AgentChoice } from "../api";

  /** The user's choices outlive the screen, as the draft does. Null takes the usual one. */
  const picked = $state<{ folder: string | null; agent: AgentChoice | null }>({ folder: null, agent: null });
  let pickedOn: string | null = null;
</script>

<script lang="ts">
  import Sparkles from "@lucide/svelte/icons/sparkles";
  import FirstRun from "../agents/FirstRun.svelte";
  import { setupOn } from "../agents/setup.svelte";
  import { callOn, Problem, type Message } from "../api";
  import { currentRoute, navigate, sessionHref } from "../app/route";
  import Screen from "../app/Screen.svelte";
  import PlaceField from "../changes/PlaceField.svelte";
  import { draftFor } from "../composer/draft.svelte";
  import DraftBox from "../composer/DraftBox.svelte";
  import Button from "../design/Button.svelte";
  import { chosen } from "../machines/chosen.svelte";
  import MachineField from "../machines/MachineField.svelte";
  import { sessionList } from "../sessions/list.svelte";
  import AgentField from "./AgentField.svelte";
  import FolderField from "./FolderField.svelte";

  const DEMO_PROMPT = "Run the build in the background and tell me how it went.";
  const RECENT_FOLDERS = 6;

  const draft = draftFor(null);
  let box: DraftBox;
  let place: PlaceField;

  const setup = $derived(setupOn(chosen.machine));
  const itsSessions = $derived(
    sessionList.sessions.filter(({ remote }) => (remote?.machine ?? null) === chosen.machine),
  );
  // On another machine, an agent that is missing is installed from the session's nudge.
  const agents = $derived(
    setup.agents.map((entry) => entry.agent).filter(({ installed }) => installed || chosen.machine),
  );
  const usual = $derived(agents.find((info) => info.default) ?? agents.find(({ demo }) => !demo) ?? agents[0]);
  const recent = $derived([...new Set(itsSessions.map(({ cwd, project }) => project ?? cwd))].slice(0, RECENT_FOLDERS));
  const folder = $derived(picked.folder ?? recent[0] ?? "");
  const agent: AgentChoice | null = $derived(picked.agent ?? (usual ? { type: "known", id: usual.id } : null));
  const isDemo = $derived(agents.some(({ id, demo }) => demo && agent?.type === "known" && agent.id === id));

  // A folder or an agent of one machine means nothing on another.
  $effect.pre(() => {
    if (pickedOn !== chosen.machine) [pickedOn, picked.folder, picked.agent] = [chosen.machine, null, null];
  });

  async function create(message: Message) {
    if (!folder.trim()) throw new Problem("invalid", "Choose the folder that the agent will work in.");
    const params = {
      cwd: folder.trim(),
      agent,
      message,
      permissions: null,
      capMs: null,
      options: {},
      ...place.placement(),
    };
    const session = await callOn(chosen.machine, "create_session", $state.snapshot(params));
    if (currentRoute().screen === "new") navigate(sessionHref(session.id));
  }

  const start = () => draft.send(create);

  function suggest() {
    draft.text = DEMO_PROMPT;
    box.focus();
  }
</script>

<Screen title="New session">
  <div class="form stack">
    <div>
      <h2>What shall we work on?</h2>
      <p class="muted">Builds, servers and helpers go on after the reply ends, also with this window closed.</p>
    </div>
    <MachineField><FolderField bind:folder={() => folder, (path) => (picked.folder = path)} {recent} /></MachineField>
    <PlaceField bind:this={place} folder={folder.trim()} sessions={itsSessions} />
    <AgentField bind:choice={() => agent, (choice) => (picked.agent = choice)} {agents} />
    <DraftBox bind:this={box} {draft} cwd={folder.trim()} placeholder="Describe the work" rows={3} onenter={start}>
      <span class="grow">
        {#if isDemo && !draft.text}
          <Button variant="quiet" icon={Sparkles} onclick={suggest}>
            <span class="truncate">Try: {DEMO_PROMPT}</span>
          </Button>
        {/if}
      </span>
      <Button variant="primary" disabled={!draft.ready} onclick={start}>{draft.sending ? "Starting…" : "Start"}</Button>
    </DraftBox>
    {#if !chosen.machine}
      <FirstRun
        onchoose={(id) => {
          picked.agent = { type: "known", id };
          // An install takes long enough for the user to be typing in another field by now.
          if (!document.activeElement?.matches("input")) box.focus();
        }}
      />
    {/if}
  </div>
</Screen>

<style>
  .form {
    gap: 18px;
    width: 100%;
    max-width: 640px;
    margin: clamp(0px, 22vh - 90px, 140px) auto 0;
  }
  h2 {
    margin-bottom: 2px;
    font-size: 22px;
    letter-spacing: -0.01em;
  }
  .form :global(.caption) {
    font-size: 12px;
    font-weight: 600;
  }
</style>

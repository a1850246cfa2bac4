<!-- @component One agent: whether it is found, missing or signed out, and the next step. -->
<script lang="ts">
  import Ellipsis from "@lucide/svelte/icons/ellipsis";
  import { call, type AgentSetup } from "../api";
  import Badge, { type Tone } from "../design/Badge.svelte";
  import Button from "../design/Button.svelte";
  import Menu, { type MenuItem } from "../design/Menu.svelte";
  import { Reading } from "../design/reading.svelte";
  import Row from "../design/Row.svelte";
  import { save } from "../settings/save";
  import AgentDialog from "./AgentDialog.svelte";
  import ImportDialog from "./ImportDialog.svelte";
  import { Installer } from "./install.svelte";
  import InstallProgress from "./InstallProgress.svelte";
  import RemoveDialog from "./RemoveDialog.svelte";
  import { setup } from "./setup.svelte";
  import SignInDialog from "./SignInDialog.svelte";

  /** `oninstalled` follows an install that was started here. */
  let { entry, oninstalled }: { entry: AgentSetup; oninstalled?: () => void } = $props();
  const { id, name, description, demo, installed } = $derived(entry.agent);
  const action = new Installer();
  let dialog = $state<"sign_in" | "import" | "edit" | "remove" | null>(null);

  const whatStarts = $derived(installed && !demo ? JSON.stringify([entry.version, entry.command, entry.hasKey]) : null);
  let rechecks = $state(0);
  const recheck = () => rechecks++;
  const checking = new Reading(() => {
    void rechecks;
    return whatStarts ? call("check_agent", { id }) : null;
  });
  const check = $derived(checking.value);
  const checkProblem = $derived(checking.busy ? null : checking.problem);

  const installing = $derived(setup.job(id)?.type === "installing");
  const outdated = $derived(entry.version && entry.pinned && entry.version !== entry.pinned && !entry.command);
  const status = $derived.by((): [string, Tone] => {
    if (!installed) return ["Not installed", "neutral"];
    if (demo) return ["Ready", "success"];
    if (checkProblem) return ["Does not start", "danger"];
    if (!check || checking.busy) return ["Checking…", "neutral"];
    if (check.signedIn === null) return ["Found", "success"];
    return check.signedIn ? ["Signed in", "success"] : ["Signed out", "warning"];
  });

  async function install() {
    if (await action.install(id)) oninstalled?.();
  }

  const items = $derived.by(() => {
    const usable = installed && !demo;
    const offers: [unknown, MenuItem][] = [
      [installed && !entry.agent.default, { label: "Make default", select: makeDefault }],
      [usable && check?.methods.length, { label: "Sign in…", select: () => (dialog = "sign_in") }],
      [entry.hasKey, { label: "Forget key", select: () => action.run(() => call("forget_agent_key", { id })) }],
      [usable, { label: "Import sessions…", select: () => (dialog = "import") }],
      [usable, { label: "Check again", select: recheck }],
      [entry.version && entry.pinned && !installing, { label: "Install again", select: install }],
      [!demo, { label: "Command and protocol…", select: () => (dialog = "edit") }],
      [entry.version || setup.state?.settings?.agents[id], { label: "Remove…", danger: true, select: remove }],
    ];
    return offers.flatMap(([offered, item]) => (offered ? [item] : []));
  });
  const makeDefault = () => action.run(() => save([["default_agent"], id]));
  const remove = () => (dialog = "remove");
  const onclose = () => (dialog = null);
</script>

<Row {name} {description} code={entry.command} problem={action.problem ?? setup.installFailure(id) ?? checkProblem}>
  {#snippet badges()}
    <Badge text={status[0]} tone={status[1]} />
    {#if entry.agent.default && installed}<Badge text="Default" tone="accent" />{/if}
    {#if entry.version && !entry.command}<span class="muted small">{entry.version}</span>{/if}
  {/snippet}
  {#if installing}
    <InstallProgress {id} {name} />
  {:else if !installed && entry.pinned}
    <Button label="Install {name}" disabled={action.busy} onclick={install}>Install</Button>
  {:else if outdated}
    <Button disabled={action.busy} onclick={install}>Update to {entry.pinned}</Button>
  {:else if check?.signedIn === false && !checking.busy}
    <Button variant="primary" label="Sign in to {name}" onclick={() => (dialog = "sign_in")}>Sign in</Button>
  {/if}
  {#if items.length}<Menu label="More for {name}" icon={Ellipsis} variant="quiet" {items} />{/if}
  {#if dialog === "sign_in"}
    <SignInDialog {id} {name} known={check} {onclose} ondone={recheck} />
  {:else if dialog === "import"}
    <ImportDialog {id} {name} {onclose} />
  {:else if dialog === "edit"}
    <AgentDialog {entry} {onclose} />
  {:else if dialog === "remove"}
    <RemoveDialog {entry} {onclose} />
  {/if}
</Row>

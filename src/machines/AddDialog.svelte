<script lang="ts">
  import Failure from "../agents/Failure.svelte";
  import { call, toProblem, type Problem, type Reach } from "../api";
  import Button from "../design/Button.svelte";
  import Dialog from "../design/Dialog.svelte";

  let { onclose }: { onclose: () => void } = $props();

  const id = $props.id();
  let byCommand = $state(false);
  let target = $state("");
  let name = $state("");
  let connecting = $state(false);
  let problem = $state.raw<Problem | null>(null);
  /** `gpu` for `me@gpu.example.com`. */
  const suggested = $derived(
    byCommand ? "" : (/(?:^|[@/])([\d.]+|\w[\w-]*)(?:[.:][^@/]*)?$/.exec(target.trim())?.[1] ?? ""),
  );

  async function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    const text = target.trim();
    const reach: Reach = byCommand ? { type: "command", command: text } : { type: "ssh", destination: text };
    [connecting, problem] = [true, null];
    await call("add_machine", { name: name.trim() || suggested, reach }).then(
      onclose,
      (thrown) => (problem = toProblem(thrown)),
    );
    connecting = false;
  }
</script>

<Dialog title="Add a machine" {onclose}>
  <form {id} class="stack" {onsubmit}>
    <label>
      {byCommand ? "Command" : "SSH destination"}
      <input
        class="mono"
        required
        bind:value={target}
        placeholder={byCommand ? "docker exec -i dev holdfast host stdio" : "me@gpu-box"}
        aria-describedby="{id}-hint"
        spellcheck="false"
        autocapitalize="off"
      />
    </label>
    <p id="{id}-hint" class="muted small">
      {byCommand
        ? "Any command whose input and output lead to “holdfast host stdio”."
        : "As you would give it to ssh. It must log in without a password."}
    </p>
    <label>
      Name
      <input bind:value={name} placeholder={suggested || "gpu-box"} required={!suggested} autocapitalize="off" />
    </label>
    <label class="line"><input type="checkbox" bind:checked={byCommand} /> Use a command in place of SSH</label>
  </form>
  <Failure {problem} />
  {#snippet actions()}
    <Button onclick={onclose}>{connecting ? "Close" : "Cancel"}</Button>
    <Button variant="primary" type="submit" form={id} disabled={connecting}>
      {connecting ? "Connecting…" : "Add"}
    </Button>
  {/snippet}
</Dialog>

<style>
  label:not(.line) {
    display: grid;
    gap: 4px;
  }
  p {
    margin-top: -6px;
  }
</style>

<script lang="ts">
  import { call, type Reach } from "../api";
  import FormDialog from "../design/FormDialog.svelte";

  let { onclose }: { onclose: () => void } = $props();

  const id = $props.id();
  let byCommand = $state(false);
  let target = $state("");
  let name = $state("");
  /** `gpu` for `me@gpu.example.com`. */
  const suggested = $derived(
    byCommand ? "" : (/(?:^|[@/])([\d.]+|\w[\w-]*)(?:[.:][^@/]*)?$/.exec(target.trim())?.[1] ?? ""),
  );

  function submit() {
    const text = target.trim();
    const reach: Reach = byCommand ? { type: "command", command: text } : { type: "ssh", destination: text };
    return call("add_machine", { name: name.trim() || suggested, reach });
  }
</script>

<FormDialog title="Add a machine" action="Add" busy="Connecting…" {submit} {onclose}>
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
</FormDialog>

<style>
  p {
    margin-top: -6px;
  }
</style>

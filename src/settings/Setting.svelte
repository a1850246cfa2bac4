<!-- @component One setting, saved as soon as it is changed. A value that is refused stays in its field, with the reason. -->
<script lang="ts">
  import { Attempt } from "../design/attempt.svelte";
  import Row from "../design/Row.svelte";
  import { save, type Change } from "./save";

  interface Props {
    name: string;
    description: string;
    /** As in the file: `hold.cap`. */
    key: string;
    value: string | number | boolean;
    /** Labels by value. */
    choices?: [value: string, label: string][];
    placeholder?: string;
  }

  let { name, description, key, value, choices, placeholder }: Props = $props();
  const saving = new Attempt();
  // Follows the host, but is not reset by a snapshot that leaves this setting as it was.
  const saved = $derived(value);
  let shown = $derived(saved);

  async function change(next: typeof value, sent: Change[1] = next) {
    shown = next;
    const accepted = await saving.run(() => save([key.split("."), sent]));
    if (accepted ? next === "" : choices || typeof next === "boolean") shown = saved;
  }

  const typed = (text: string) =>
    change(text, typeof value === "number" && /^\s*\d+\s*$/.test(text) ? Number(text) : text);
</script>

<Row {name} {description} problem={saving.problem}>
  {#if choices}
    <select aria-label={name} value={shown} onchange={({ currentTarget }) => change(currentTarget.value)}>
      {#each choices as [choice, label] (choice)}<option value={choice}>{label}</option>{/each}
    </select>
  {:else if typeof shown === "boolean"}
    <input
      type="checkbox"
      aria-label={name}
      checked={shown}
      onchange={({ currentTarget }) => change(currentTarget.checked)}
    />
  {:else}
    <input
      type="text"
      class={{ short: !placeholder }}
      aria-label={name}
      aria-invalid={saving.problem !== null}
      spellcheck="false"
      {placeholder}
      bind:value={shown}
      onchange={({ currentTarget }) => typed(currentTarget.value)}
    />
  {/if}
</Row>

<style>
  select,
  [type="text"] {
    width: 220px;
  }
  .short[type="text"] {
    width: 90px;
    text-align: end;
  }
  [type="checkbox"] {
    width: 16px;
    height: 16px;
  }
  [aria-invalid="true"] {
    border-color: var(--danger);
  }
</style>

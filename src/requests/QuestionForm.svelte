<script lang="ts">
  import { untrack } from "svelte";
  import type { Answer, Field, JsonValue } from "../api";
  import Button from "../design/Button.svelte";

  let { fields, onanswer }: { fields: Field[]; onanswer: (answer: Answer) => void } = $props();

  const id = $props.id();
  const initial = (field: Field) => field.default ?? (field.kind === "boolean" ? false : null);
  let values = $state.raw<JsonValue[]>(untrack(() => fields.map(initial)));

  const set = (index: number, value: JsonValue) => (values = values.with(index, value));
  const chosen = (index: number) => [values[index] ?? []].flat();

  function pick(index: number, choice: string, on: boolean) {
    const others = chosen(index).filter((value) => value !== choice);
    set(index, fields[index]?.kind === "one" ? choice : on ? [...others, choice] : others);
  }

  function type(index: number, input: HTMLInputElement) {
    set(index, input.value === "" ? null : input.type === "number" ? input.valueAsNumber : input.value);
  }

  function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    const given = fields.flatMap((field, index) => (chosen(index).length > 0 ? [[field.id, values[index]]] : []));
    onanswer({ type: "form", values: Object.fromEntries(given) });
  }
</script>

{#snippet words(title: string, description: string | null)}
  <span>
    {title}
    {#if description}<span class="description muted small">{description}</span>{/if}
  </span>
{/snippet}

<form class="stack" {onsubmit}>
  {#each fields as field, index (index)}
    {#if field.kind === "one" || field.kind === "many"}
      <fieldset>
        <legend>{@render words(field.title, field.description)}</legend>
        {#each field.choices as choice, at (at)}
          <label class="choice">
            <input
              type={field.kind === "one" ? "radio" : "checkbox"}
              name="{id}-{index}"
              required={field.required && chosen(index).length === 0}
              checked={chosen(index).includes(choice.value)}
              onchange={(event) => pick(index, choice.value, event.currentTarget.checked)}
            />
            {@render words(choice.name, choice.description)}
          </label>
        {/each}
      </fieldset>
    {:else if field.kind === "boolean"}
      <label class="choice">
        <input
          type="checkbox"
          checked={values[index] === true}
          onchange={(event) => set(index, event.currentTarget.checked)}
        />
        {@render words(field.title, field.description)}
      </label>
    {:else}
      <label class="typed">
        {@render words(field.title, field.description)}
        <input
          type={field.kind === "text" ? "text" : "number"}
          step={field.kind === "number" ? "any" : undefined}
          required={field.required}
          defaultValue={String(field.default ?? "")}
          oninput={(event) => type(index, event.currentTarget)}
        />
      </label>
    {/if}
  {/each}
  <div class="line">
    <Button variant="primary" type="submit">Answer</Button>
    <Button onclick={() => onanswer({ type: "decline" })}>Decline</Button>
  </div>
</form>

<style>
  form {
    overflow-wrap: anywhere;
  }
  legend {
    padding: 0 0 4px;
    font-weight: 500;
  }
  .description {
    display: block;
    font-weight: 400;
  }
  .choice {
    display: flex;
    align-items: start;
    gap: 8px;
    padding: 3px 6px;
    border-radius: var(--radius);
  }
  .choice:hover {
    background: var(--bg-hover);
  }
  .choice input {
    flex: none;
    margin: 3px 0 0;
  }
  .typed {
    display: grid;
    gap: 4px;
  }
</style>

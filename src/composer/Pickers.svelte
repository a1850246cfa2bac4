<script lang="ts">
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import { call, type ConfigOption, type SessionId } from "../api";
  import Menu from "../design/Menu.svelte";
  import { report } from "../design/toasts.svelte";

  let { sessionId, options }: { sessionId: SessionId; options: ConfigOption[] } = $props();

  const itemsOf = ({ id, value: current, choices }: ConfigOption) =>
    choices.map(({ value, name, description }) => ({
      label: name,
      description,
      checked: value === current,
      select: () => call("set_config_option", { sessionId, id, value }).catch(report),
    }));

  /** A choice such as "Default" or "Off" says nothing without its option's name. */
  const needsName = (option: ConfigOption, choice: string) =>
    (option.category !== "model" && option.category !== "mode") || /^default\b/i.test(choice);
</script>

{#each options as option (option.id)}
  {const choice = $derived(option.choices.find(({ value }) => value === option.value)?.name ?? option.value)}
  <Menu label="{option.name}: {choice}" variant="quiet" items={itemsOf(option)}>
    <span class="truncate">
      {needsName(option, choice) ? `${option.name}: ${choice.replace(/ \(.*\)$/, "")}` : choice}
    </span>
    <ChevronDown size={12} aria-hidden="true" />
  </Menu>
{/each}

<style>
  span {
    max-width: 170px;
  }
</style>

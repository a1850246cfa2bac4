<script lang="ts">
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import SlidersHorizontal from "@lucide/svelte/icons/sliders-horizontal";
  import { call, type ConfigOption, type SessionId } from "../api";
  import Menu from "../design/Menu.svelte";
  import { report } from "../design/toasts.svelte";

  let { sessionId, options }: { sessionId: SessionId; options: ConfigOption[] } = $props();

  /** More pickers than this would not fit on one line, so the lesser ones share a menu. */
  const MOST_PICKERS = 3;
  const MAIN = ["mode", "model", "thought_level"];
  const main = $derived(
    options.filter(({ category }) => options.length <= MOST_PICKERS || MAIN.includes(category ?? "")),
  );
  const others = $derived(options.filter((option) => !main.includes(option)));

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

{#each main as option (option.id)}
  {const choice = $derived(option.choices.find(({ value }) => value === option.value)?.name ?? option.value)}
  <Menu label="{option.name}: {choice}" variant="quiet" items={itemsOf(option)}>
    <span class="truncate">
      {needsName(option, choice) ? `${option.name}: ${choice.replace(/ \(.*\)$/, "")}` : choice}
    </span>
    <ChevronDown size={12} aria-hidden="true" />
  </Menu>
{/each}
{#if others.length > 0}
  <Menu
    label="More options"
    variant="quiet"
    icon={SlidersHorizontal}
    items={others.flatMap((option) =>
      itemsOf(option).map((item) => ({ ...item, label: `${option.name}: ${item.label}` })),
    )}
  />
{/if}

<style>
  span {
    max-width: 170px;
  }
</style>

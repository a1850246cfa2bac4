import { onMount } from "svelte";
import { SvelteSet } from "svelte/reactivity";
import type { MenuItem } from "../design/Menu.svelte";

export interface Command extends MenuItem {
  /** One of `KEYS`. */
  keys?: string;
}

const sources = new SvelteSet<() => Command[]>();

export const overlay = $state<{ shown: "palette" | "shortcuts" | null }>({ shown: null });

/** Puts commands in the palette, and their keys to work, for as long as the calling component is mounted. */
export function offer(source: () => Command[]) {
  onMount(() => {
    sources.add(source);
    return () => sources.delete(source);
  });
}

export const offered = (): Command[] => [...sources].flatMap((source) => source());

import { setup } from "../agents/setup.svelte";

const REMEMBERED = "theme";

/** Keeps `<html data-theme>` in step with the setting. The last theme is used until the host has answered. */
export function followTheme() {
  $effect.root(() => {
    $effect.pre(() => {
      const theme = setup.state?.settings?.theme ?? localStorage.getItem(REMEMBERED) ?? "system";
      localStorage.setItem(REMEMBERED, theme);
      if (theme === "system") delete document.documentElement.dataset.theme;
      else document.documentElement.dataset.theme = theme;
    });
  });
}

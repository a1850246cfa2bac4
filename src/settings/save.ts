import { call, type SettingEdit } from "../api";

export type Change = [key: string[], value: SettingEdit["value"]];

/** Saves all of the changes or none. Blank text, like null, restores the default. */
export function save(...changes: Change[]) {
  const edits = changes.map(([key, value]) => ({
    key,
    value: typeof value === "string" ? value.trim() || null : value,
  }));
  return call("update_settings", { edits });
}

<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import Copy from "@lucide/svelte/icons/copy";
  import { Problem } from "../api";
  import Button from "./Button.svelte";
  import { report } from "./toasts.svelte";

  let { label, text }: { label: string; text: () => string | Promise<string> } = $props();
  let copied = $state(false);

  async function copy() {
    if (!navigator.clipboard) throw new Problem("invalid", "A browser copies only on https. Select the text instead.");
    const content = text();
    if (typeof content === "string") await navigator.clipboard.writeText(content);
    else {
      // WebKit allows a write only during the click, so text that is still being read is handed over as a promise.
      const blob = content.then((read) => new Blob([read], { type: "text/plain" }));
      await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
    }
    copied = true;
    setTimeout(() => (copied = false), 1500);
  }
</script>

<Button
  variant="quiet"
  icon={copied ? Check : Copy}
  label={copied ? "Copied" : label}
  onclick={() => copy().catch(report)}
/>

<script lang="ts">
  import Dialog from "../design/Dialog.svelte";
  import { SHEET, spelled } from "./shortcuts";

  let { onclose }: { onclose: () => void } = $props();
</script>

<Dialog title="Keyboard shortcuts" {onclose}>
  <!-- It takes the focus, so that the arrow keys scroll it in a short window. -->
  <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
  <div class="stack" role="group" aria-label="Shortcuts" tabindex="0">
    {#each Object.entries(SHEET) as [heading, shortcuts] (heading)}
      <section>
        <h3 class="muted small">{heading}</h3>
        {#each shortcuts as [does, keys] (does)}
          <p class="line">
            <span class="grow">{does}</span>
            {#each spelled(keys).split(" ") as key (key)}<kbd>{key}</kbd>{/each}
          </p>
        {/each}
      </section>
    {/each}
  </div>
</Dialog>

<style>
  p {
    gap: 3px;
    padding-block: 3px;
  }
  div {
    outline: 0;
  }
  kbd {
    min-width: 20px;
    padding: 2px 5px;
    border: 1px solid var(--border-strong);
    border-radius: 4px;
    color: var(--text);
    text-align: center;
  }
</style>

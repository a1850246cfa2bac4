<script lang="ts">
  import { call, type RowId, type SessionId } from "../api";
  import CopyButton from "../design/CopyButton.svelte";
  import { outputText } from "./lines";

  let { sessionId, row }: { sessionId: SessionId; row: RowId } = $props();

  const text = async () => outputText((await call("read_output", { sessionId, row, from: 0 })).lines);
</script>

<CopyButton label="Copy output" {text} />

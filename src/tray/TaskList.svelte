<script lang="ts">
  import type { SessionId, Task } from "../api";
  import { showOutput } from "../output/shown.svelte";
  import TaskRow from "./TaskRow.svelte";

  let { sessionId, tasks }: { sessionId: SessionId; tasks: Task[] } = $props();
</script>

<ul>
  {#each tasks as task (task.id)}
    <TaskRow {sessionId} {task} onoutput={(row) => showOutput({ sessionId, row, taskId: task.id, name: task.name })} />
  {/each}
</ul>

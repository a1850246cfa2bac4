<script lang="ts">
  import type { SessionId, Task } from "../api";
  import { showOutput } from "../output/shown.svelte";
  import { keepingUnchanged } from "../virtual/unchanged";
  import TaskRow from "./TaskRow.svelte";

  let { sessionId, tasks }: { sessionId: SessionId; tasks: Task[] } = $props();

  // The host sends every task when one of them prints a line.
  const steady = keepingUnchanged<Task[]>();
</script>

<ul>
  {#each steady(tasks) as task (task.id)}
    <TaskRow {sessionId} {task} onoutput={(row) => showOutput({ sessionId, row, taskId: task.id, name: task.name })} />
  {/each}
</ul>

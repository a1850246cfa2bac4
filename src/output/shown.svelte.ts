import type { RowId, SessionId, TaskId } from "../api";

export interface TaskOutput {
  sessionId: SessionId;
  taskId: TaskId;
  row: RowId;
  name: string;
}

/** The output that is open in a dialog. It is kept here, since it stays open when its task leaves the tray. */
export const shown = $state<{ output: TaskOutput | null }>({ output: null });

export function showOutput(output: TaskOutput | null) {
  shown.output = output;
}

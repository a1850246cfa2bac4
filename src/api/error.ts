import type { ApiError, ErrorCode } from "./generated";

/** An `ApiError` that can be thrown. */
export class Problem extends Error implements ApiError {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly detail: string | null = null,
  ) {
    super(message);
  }
}

export function toProblem(thrown: unknown): Problem {
  if (thrown instanceof Problem) return thrown;
  if (typeof thrown === "object" && thrown !== null && "code" in thrown && "detail" in thrown) {
    const { code, message, detail } = thrown as ApiError;
    return new Problem(code, message, detail);
  }
  return new Problem("internal", thrown instanceof Error ? thrown.message : String(thrown));
}

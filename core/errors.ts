import { isRecord } from "./json";
import type { StopReason } from "./outcomes";

/** The user's input is wrong. The message says where, what, and what to do. Nothing was started. */
export class InputError extends Error {
  override name = "InputError";
}

export class NotFoundError extends InputError {
  override name = "NotFoundError";
}

/** The caller's role does not allow it. */
export class ForbiddenError extends InputError {
  override name = "ForbiddenError";
}

export class TooManyGuessesError extends InputError {
  override name = "TooManyGuessesError";
  readonly waitS: number;

  constructor(waitMs: number) {
    const waitS = Math.max(1, Math.ceil(waitMs / 1000));
    super(`Too many wrong tries. Wait ${waitS} s.`);
    this.waitS = waitS;
  }
}

/** The thing was changed by someone else since it was read. */
export class ConflictError extends InputError {
  override name = "ConflictError";
}

/** A budget is spent. The trajectory ends with this stop reason and is scored on what it wrote. */
export class LimitError extends Error {
  override name = "LimitError";
  readonly code = "context_length_exceeded";

  constructor(
    readonly stopReason: StopReason,
    message: string,
  ) {
    super(message);
  }
}

/** No trajectory can succeed until a person acts (a bad key, a spent quota), so the run pauses. Never swallow it. */
export class PauseError extends Error {
  override name = "PauseError";
}

/** Another attempt would break in the same way, so the trajectory fails without retries. */
export class PermanentError extends Error {
  override name = "PermanentError";
}

/** What a tool stands on is down, through no fault of the model. The attempt breaks and is tried again, not scored. */
export class ToolOutageError extends Error {
  override name = "ToolOutageError";
}

/** A graph's node failed by the agent's own doing. It is the one error that an error edge takes, and it is scored. */
export class NodeError extends Error {
  override name = "NodeError";
}

export function messageOf(error: unknown): string {
  if (error instanceof Error) return error.message || error.name;
  // Some libraries throw plain objects, which as text would all read "[object Object]".
  if (!isRecord(error)) return String(error);
  if (typeof error.message === "string") return error.message;
  try {
    return JSON.stringify(error);
  } catch {
    return `An object with ${Object.keys(error).join(", ")} was thrown.`;
  }
}

/** For a `catch`: throws the error again, with its place before it if it is bad input. */
export const throwAt =
  (place: string) =>
  (error: unknown): never => {
    throw error instanceof InputError ? new InputError(`${place}: ${error.message}`) : error;
  };

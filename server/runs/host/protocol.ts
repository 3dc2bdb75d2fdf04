import {
  ConflictError,
  ForbiddenError,
  InputError,
  LimitError,
  messageOf,
  NotFoundError,
  PauseError,
} from "@/core/errors";
import type { Origin } from "@/core/origin";
import type { PluginFault } from "../plugins/load-plugins";
import { redact } from "@/server/system/redact";

export type ToHost =
  | { type: "start"; origin: Origin; files: string[]; faults: PluginFault[] }
  | { type: "call"; id: number; method: string; input: unknown }
  | { type: "abort"; id: number }
  /** With `mayBecomeRunner`, a host that has loaded no user's code stays, as its parent's next runner. */
  | { type: "stop"; mayBecomeRunner?: boolean };

export interface SentError {
  name: string;
  message: string;
}

export type FromHost =
  | { type: "loading"; file: string }
  | { type: "ready" }
  | { type: "progress"; id: number; value: unknown }
  | { type: "result"; id: number; value: unknown }
  | { type: "error"; id: number; error: SentError };

// Subclasses come before InputError, so that the closest kind is found first.
const ERROR_KINDS = { NotFoundError, ForbiddenError, ConflictError, InputError, PauseError };

export function packError(error: unknown): SentError {
  const kind = Object.entries(ERROR_KINDS).find(([, errorClass]) => error instanceof errorClass)?.[0];
  return { name: kind ?? (error instanceof LimitError ? "InputError" : "Error"), message: redact(messageOf(error)) };
}

export function unpackError({ name, message }: SentError): Error {
  const errorClass = Object.entries(ERROR_KINDS).find(([kind]) => kind === name)?.[1] ?? Error;
  return new errorClass(message);
}

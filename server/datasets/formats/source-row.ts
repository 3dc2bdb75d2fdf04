import { InputError, throwAt } from "@/core/errors";
import type { JsonObject } from "@/core/json";
import { type Limits, pastLimit } from "@/server/store/limits";
import type { FileOptions } from "@/core/dataset-config";

export interface SourceRow {
  data: JsonObject;
  /** Where a person finds it: `line 14`, or `row 14` where there are no lines. */
  place: string;
}

/** A file being read, as a format's reader sees it. */
export interface Source {
  /** The name that the user knows it by. */
  name: string;
  path: string;
  options: FileOptions;
  limits: Limits;
  /** Column names that the caller expects, which help to find a table's header and a nested label. */
  expectedColumns: readonly string[];
  /** By their `looseName`, the only keys under which `1.10` stays text. Without this, it does wherever it may be a label. */
  spelledKeys?: ReadonlySet<string>;
  warn(message: string): void;
  /** Reports how much of the file has been read, from 0 to 1. */
  advance(fraction: number): void;
}

export function faultAt(source: Pick<Source, "name">, place: string, cause: string): InputError {
  return new InputError(`${source.name}, ${place}: ${cause}`);
}

export function tooManyRows({ name, limits }: Pick<Source, "name" | "limits">): InputError {
  return pastLimit(`${name} has more rows`, "dataset_rows", limits);
}

/** Puts the place before the message of any InputError that the work throws. */
export function placed<Result>(place: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    return throwAt(place)(error);
  }
}

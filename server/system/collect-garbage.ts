import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

let collect: ((isYoungOnly?: true) => void) | undefined;

/** Has V8 collect now, where it would wait until it ran out of room. */
export function collectGarbage(which: "young" | "all"): void {
  if (!collect) setFlagsFromString("--expose-gc");
  collect ??= runInNewContext("gc") as (isYoungOnly?: true) => void;
  if (which === "young") collect(true);
  else collect();
}

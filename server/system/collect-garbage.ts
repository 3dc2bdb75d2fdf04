import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

type Collect = (options?: { type: "minor" }) => void;
let collect: Collect | undefined;

/** Has V8 collect now, where it would wait until it ran out of room. */
export function collectGarbage(which: "young" | "all"): void {
  if (!collect) setFlagsFromString("--expose-gc");
  collect ??= runInNewContext("gc") as Collect;
  if (which === "young") collect({ type: "minor" });
  else collect();
}

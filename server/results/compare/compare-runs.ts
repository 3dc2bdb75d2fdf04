import type { Store } from "@/server/store/store";
import { compareResults, type ResultComparison } from "./compare-results";
import { type Contender, contenderOf } from "./contender";
import { A_AND_B } from "./describe-difference";
import { modeChanges } from "./mode-changes";
import { isScoredPair } from "./pair-tasks";
import { pairRuns } from "./paired-runs";
import { type SetupChanges, setupChanges } from "./setup-changes";

export interface RunComparison extends ResultComparison, SetupChanges {
  /** Each run's score and usage cover the paired tasks alone. */
  a: Contender;
  b: Contender;
  /** Set when they are compared by a further score. */
  score?: string;
}

/** B minus A, paired by task. */
export async function compareRuns(store: Store, idOfA: string, idOfB: string, score?: string): Promise<RunComparison> {
  const paired = await pairRuns(store, idOfA, idOfB, score);
  const comparison = compareResults(paired.a, paired.b, A_AND_B, paired.shared);
  const pairs = paired.shared.filter(isScoredPair);
  const contender = (side: "a" | "b"): Contender =>
    contenderOf(
      paired[side],
      pairs.map((pair) => pair[side]),
      comparison.unit_scores,
    );
  const failure_modes = await modeChanges(store, paired);
  return { ...comparison, score, failure_modes, a: contender("a"), b: contender("b"), ...setupChanges(paired) };
}

import { describe, expect, it, onTestFinished } from "vitest";
import { ConflictError } from "@/core/errors";
import { queuedRunIn, taskAt } from "@/test/support/leases";
import { DIALECTS, tempDatabase } from "@/test/support/store";
import { tempFolder } from "@/test/support/temp-folder";
import { readBatches } from "./batches";
import { claimRequest, type Keyed, saveMade } from "./keyed-requests";
import { DEFAULT_LIMITS } from "./limits";
import { openStore } from "./store";
import { addBatch, batchMadeBy, setIntake } from "./training-runs";

const keyed = (holder: string, fingerprint = "rows"): Keyed => ({ id: "k", key: "k", holder, fingerprint });

describe.each(DIALECTS)("a batch's key on %s", (dialect) => {
  async function opened() {
    const location = { home: tempFolder(), databaseUrl: dialect === "postgresql" ? await tempDatabase() : undefined };
    const [store, other] = [await openStore(location), await openStore(location)];
    onTestFinished(async () => void (await Promise.all([store.close(), other.close()])));
    const runId = (await queuedRunIn(store, 0, 30, "training")).run.id;
    const batch = { runId, step: 0, rollouts: 2, model: null, modelName: "m", keep: null };
    const add = (key: Keyed, by = store) => addBatch(by, batch, [taskAt(0), taskAt(1)], DEFAULT_LIMITS, key);
    return { store, other, runId, add };
  }

  it("stores the rows once when repeats race, and still finds them once the run is closed", async () => {
    const { store, other, runId, add } = await opened();
    const added = await Promise.all([..."abcdef"].map((holder, at) => add(keyed(holder), at % 2 ? other : store)));
    const stored = await readBatches(store, runId);
    expect(stored).toHaveLength(1);
    for (const batch of added) expect(batch).toEqual(stored[0]);
    await expect(add(keyed("g", "other rows"))).rejects.toThrow(/used for another request/);
    await setIntake(store, runId, null);
    expect([await batchMadeBy(store, runId, keyed("h")), await add(keyed("h"))]).toEqual([stored[0], stored[0]]);
  });

  it("goes on from a try that chose an id and broke off", async () => {
    const { store, runId, add } = await opened();
    await store.write((transaction) => claimRequest(transaction, keyed("broke")));
    await saveMade(store, keyed("broke"), '{"batch":"chosen"}');
    expect(await batchMadeBy(store, runId, keyed("a"))).toBeUndefined();
    expect([await add(keyed("a")), await add(keyed("b"))]).toMatchObject([{ id: "chosen" }, { id: "chosen" }]);
    expect(await readBatches(store, runId)).toHaveLength(1);
  });

  it("is not used up by a request that is refused", async () => {
    const { store, runId, add } = await opened();
    await setIntake(store, runId, null);
    await expect(add(keyed("a"))).rejects.toThrow(ConflictError);
    expect(await batchMadeBy(store, runId, keyed("b", "other rows"))).toBeUndefined();
  });
});

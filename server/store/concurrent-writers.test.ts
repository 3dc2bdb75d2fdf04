import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { withEnvironment } from "@/test/support/graph";
import { storeJob } from "@/test/support/jobs";
import { answered, NO_NEWS, queuedRunIn, taskAt } from "@/test/support/leases";
import { type Random, seeded } from "@/test/support/seeded-random";
import { DIALECTS, POSTGRES_URL, tempDatabase } from "@/test/support/store";
import { tempFolder } from "@/test/support/temp-folder";
import { insertAgent } from "./agents";
import { readBatches, readSettled } from "./batches";
import { deleteRun } from "./delete-run";
import { type Claim, releaseLeases, releaseOrphanedLeases, reportAndClaim, type WorkReport } from "./leases";
import { DEFAULT_LIMITS } from "./limits";
import { tallied } from "./run-tallies";
import { markCancelled, markPaused, markResumed } from "./run-transitions";
import { getRun, listRuns } from "./runs";
import { readSetting, updateSetting } from "./settings";
import { openStore, type Store } from "./store";
import { readStoreFigures } from "./store-figures";
import { addBatch, setIntake } from "./training-runs";
import { saveHeartbeats } from "./workers";

type Run = Awaited<ReturnType<typeof queuedRunIn>>;

/** Several processes' connections to one store, which has a webhook. */
async function cluster(dialect: string, size: number): Promise<[Store, ...Store[]]> {
  const location = { home: tempFolder(), databaseUrl: dialect === "postgresql" ? await tempDatabase() : undefined };
  const stores: [Store, ...Store[]] = [await openStore(location)];
  while (stores.length < size) stores.push(await openStore(location));
  onTestFinished(async () => void (await Promise.all(stores.map((store) => store.close()))));
  const data = { id: "hook", name: "hook", origin: "", url: "", secret: "", events: '["run.ended"]', createdAt: 0 };
  await stores[0].write(({ prisma }) => prisma.webhook.createMany({ data }));
  return stores;
}

const endsAnnounced = async (store: Store, status: string) =>
  (await store.prisma.delivery.findMany()).filter(({ event }) => event.includes(`"${status}"`)).length;

/** A store whose writes stop just before they commit, until `commit` is called. */
function uncommitted(store: Store) {
  let [arrive, commit] = [() => {}, () => {}];
  const arrived = new Promise<void>((resolve) => (arrive = resolve));
  const allowed = new Promise<void>((resolve) => (commit = resolve));
  const write: Store["write"] = (work) =>
    store.write(async (transaction) => {
      const result = await work(transaction);
      arrive();
      await allowed;
      return result;
    });
  onTestFinished(commit);
  return { store: { ...store, write }, arrived, commit };
}

const someoneWaits = (store: Store) =>
  expect
    .poll(() =>
      store.query("SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"),
    )
    .not.toEqual([]);

/** Works as a runner does until the run has finished, and returns the tokens that it reported. */
async function work({ exchange }: Run, store: Store, id: string, random: Random, score = (_: Claim) => 1) {
  let [underWay, tokens] = [[] as Claim[], 0];
  for (let number = 1; ; number++) {
    const ended = underWay.splice(0, 1 + Math.floor(random() * 4));
    const broken = ended.filter(() => random() < 0.1);
    const report: Partial<WorkReport> = {
      finished: ended
        .filter((claim) => !broken.includes(claim))
        .map((claim) => answered(claim, `${claim.ordinal}.${claim.attempt}`, score(claim))),
      broken: broken.map((lease) => ({ lease, cause: "broke" })),
      spent: { tokens: ended.length, cost: ended.length / 4 },
      ...{ number, underWay: underWay.length, listsLeases: random() < 0.3 },
    };
    tokens += ended.length;
    // As if the answer to a write had been lost.
    if (random() < 0.1) await exchange(id, report, store);
    const { state, claims } = await exchange(id, { ...report, room: 6 - underWay.length }, store);
    if (!state || state.status === "finished") return tokens;
    underWay = [...underWay, ...claims];
    if (underWay.length === 0) await sleep(10);
  }
}

describe.each(DIALECTS)("many writers on %s", (dialect) => {
  it.each(dialect === "sqlite" ? [1] : [1, 2])(
    "lose and double nothing while the run is paused, cancelled and robbed (seed %i)",
    async (seed) => {
      const [store, ...others] = await cluster(dialect, 7);
      const [total, ceiling] = [200, 20];
      const queued = await queuedRunIn(store, total, ceiling);
      const { id } = queued.run;
      // The others are taken for dead again and again.
      const alive = {
        role: "runner",
        host: "",
        pid: 0,
        parentId: null,
        runId: id,
        message: null,
        startedAt: 0,
      } as const;
      await saveHeartbeats(
        store,
        ["w0", "w1", "w2"].map((each) => ({ ...alive, id: each })),
      );
      let isOver = false;
      const working = Promise.all(others.map((own, at) => work(queued, own, `w${at}`, seeded(seed * 100 + at))));
      void Promise.allSettled([working]).then(() => (isOver = true));

      const random = seeded(seed);
      const seen = new Map<number, string>();
      for (let round = 0; !isOver; round++, await sleep(2)) {
        const count = (status: string) => `(SELECT COUNT(*) FROM trajectories WHERE status = '${status}') AS ${status}`;
        const [{ revision, ...counts }] = (await store.query(
          `SELECT ${tallied("revision")} AS revision, ${count("running")}, ${count("scored")} FROM runs`,
        )) as [Record<"revision" | "running" | "scored", number>];
        expect(counts.running).toBeLessThanOrEqual(ceiling);
        expect(revision).toBeGreaterThanOrEqual(Math.max(...seen.keys()));
        expect(seen.get(revision) ?? JSON.stringify(counts)).toBe(JSON.stringify(counts));
        seen.set(revision, JSON.stringify(counts));
        if (round % 4 > 0 || round > 40 || counts.scored > total / 2) continue;
        const draw = random();
        if (draw < 0.5) await releaseOrphanedLeases(store);
        else if (await (draw < 0.8 ? markPaused(store, id, null) : markCancelled(store, id)))
          await markResumed(store, queued.run, null, true);
      }

      const tokens = (await working).reduce((sum, each) => sum + each);
      const totals = { spentTokens: tokens, spentCost: tokens / 4 };
      expect(await getRun(store, id)).toMatchObject({ status: "finished", ...totals });
      expect(await listRuns(store)).toEqual([await getRun(store, id)]);
      expect(await readStoreFigures(store)).toMatchObject(totals);
      expect(await queued.counts()).toEqual({ scored: total });
      const rows = await store.prisma.trajectory.findMany({ include: { outcome: true, chunks: true } });
      for (const { ordinal, attempt, outcome, chunks } of rows)
        expect([outcome?.answer, chunks.length]).toEqual([`"${ordinal}.${attempt}"`, 1]);
      expect(await endsAnnounced(store, "finished")).toBe(1);

      const { revision } = await getRun(store, id);
      for (const at of others.keys()) await releaseLeases(store, id, `w${at}`);
      expect(await store.prisma.runTally.count()).toBe(0);
      expect(await getRun(store, id)).toMatchObject({ ...totals, revision: revision + others.length });
    },
  );

  it("settle each of a trainer's groups once, and keep no more than were asked for", async () => {
    const [store, ...others] = await cluster(dialect, 7);
    const queued = await queuedRunIn(store, 0, 30, "training");
    const tasks = Array.from({ length: 12 }, (_, row) => taskAt(row));
    for (const [step, keep] of [3, null, 5, 1].entries()) {
      const batch = { runId: queued.run.id, step, rollouts: 4, model: null, modelName: "m", keep };
      await addBatch(store, batch, tasks, DEFAULT_LIMITS);
    }
    await setIntake(store, queued.run.id, null);
    await Promise.all(others.map((own, at) => work(queued, own, `w${at}`, seeded(at), ({ rollout }) => rollout % 2)));
    for (const batch of await readBatches(store, queued.run.id)) {
      const groups = await readSettled(store, batch);
      expect(new Set(groups.map(({ taskIndex }) => taskIndex)).size).toBe(12);
      expect(groups.filter(({ dropped }) => dropped === null)).toHaveLength(batch.keep ?? 12);
      expect(batch).toMatchObject({ done: 1, settled: 12 });
    }
    expect(await endsAnnounced(store, "finished")).toBe(1);
  });

  it("outdate the run that a scoring job writes to", async () => {
    const [store] = await cluster(dialect, 1);
    const [parent, job] = [await queuedRunIn(store, 1), await queuedRunIn(store, 1)];
    const finished = (await job.take("a", 1)).map((claim) => answered(claim));
    const scoresFor = { runId: parent.run.id, name: "extra" };
    await reportAndClaim(store, { ...job.holder("a"), scoresFor }, { ...NO_NEWS, finished });
    expect((await getRun(store, parent.run.id)).revision).toBeGreaterThan(parent.run.revision);
  });
});

describe.skipIf(!POSTGRES_URL)("a write that has not committed, on PostgreSQL", () => {
  async function halfWay(total: number, room: number) {
    const [store, other] = await cluster("postgresql", 2);
    const queued = await queuedRunIn(store, total);
    const [[first], [second]] = [await queued.take("a", 1), await queued.take("b", 1)];
    const slow = uncommitted(other!);
    const writing = queued.exchange("a", { finished: [answered(first!)], room }, slow.store);
    await slow.arrived;
    return { ...queued, second: answered(second!), commit: () => (slow.commit(), writing) };
  }

  it("holds up no other worker, and not the run's row", async () => {
    const { store, exchange, second, commit } = await halfWay(4, 1);
    await store.write(({ query }) => query("SELECT id FROM runs FOR UPDATE NOWAIT"));
    expect((await exchange("b", { finished: [second], room: 1 })).claims).toMatchObject([{ ordinal: 3 }]);
    expect((await commit()).claims).toMatchObject([{ ordinal: 2 }]);
  });

  it("finishes the run once, although neither last writer saw the other", async () => {
    const { store, run, exchange, second, commit } = await halfWay(2, 0);
    const slow = uncommitted(store);
    const writing = exchange("b", { finished: [second] }, slow.store);
    await slow.arrived;
    slow.commit();
    await Promise.all([commit(), writing]);
    expect([(await getRun(store, run.id)).status, await endsAnnounced(store, "finished")]).toEqual(["finished", 1]);
  });

  it("is waited for by a cancel, which also ends what it claimed", async () => {
    const { store, run, counts, commit } = await halfWay(4, 1);
    const cancelling = markCancelled(store, run.id);
    await someoneWaits(store);
    await Promise.all([commit(), cancelling]);
    expect(await counts()).toEqual({ scored: 1, cancelled: 3 });
  });

  it("is waited for by a deletion, which leaves none of its rows", async () => {
    const { store, run, commit } = await halfWay(4, 1);
    const deleting = deleteRun(store, run.id);
    await someoneWaits(store);
    await Promise.all([commit(), deleting]);
    for (const table of ["trajectories", "outcomes", "event_chunks", "search_index", "run_tallies"])
      expect(await store.query(`SELECT COUNT(*) AS n FROM ${table}`), table).toEqual([{ n: 0 }]);
  });

  it("is undone when its process stays suspended with the last pending rows", async () => {
    withEnvironment({ ROLLGRAPH_LOCK_WAIT_S: "0.2" });
    const [store, other] = await cluster("postgresql", 2);
    const { exchange, take } = await queuedRunIn(store, 1);
    await take("a", 0);
    const slow = uncommitted(other!);
    const writing = exchange("a", { room: 1 }, slow.store);
    await slow.arrived;
    await expect.poll(() => take("b", 1), { timeout: 20_000 }).toMatchObject([{ ordinal: 0, attempt: 1 }]);
    slow.commit();
    await expect(writing).rejects.toThrow();
  });
});

it.each(DIALECTS)("on %s, writers at once make one job, number their agents, and lose no setting", async (dialect) => {
  const stores = await cluster(dialect, 3);
  const runId = (await queuedRunIn(stores[0], 1)).run.id;
  const jobs = await Promise.all(stores.map((store) => storeJob(store, runId, { openKey: "the same work" })));
  expect(new Set(jobs.map(({ id }) => id)).size).toBe(1);

  const agent = { name: "solver", draft: { agent_type: "custom" } };
  const agents = await Promise.all(stores.map((store, at) => insertAgent(store, { ...agent, id: `a${at}` })));
  expect(agents.map(({ name }) => name).sort()).toEqual(["solver", "solver-2", "solver-3"]);

  await Promise.all(stores.map((store, at) => updateSetting(store, "seen", (seen = []) => [seen, at].flat().sort())));
  expect(await readSetting(stores[0], "seen")).toEqual([0, 1, 2]);
});

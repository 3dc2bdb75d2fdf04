import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { PermanentError } from "@/core/errors";
import { testRun } from "@/test/support/context";
import { graphOf } from "@/test/support/graph";
import { completion, refusal, scriptedServer, user } from "@/test/support/router";
import { tempStore } from "@/test/support/store";
import { registerAgent, registerComponent } from "@/agents/index";
import type { AgentInput } from "@/agents/base/base-agent";
import { BaseAgent } from "@/agents/base/base-agent";
import { runGraph } from "../try-it/run-graph";
import { openRollout, type RolloutSetup } from "./open-rollout";
import { rollout } from "./rollout";

registerAgent(
  "asks-then-waits",
  class extends BaseAgent {
    async runTrajectory({ prompt, metadata }: AgentInput) {
      for (let asked = 0; asked < Number(metadata.asks); asked++) await this.callLlm(prompt);
      await sleep(Number(metadata.waits_ms), undefined, { signal: this.context?.signal });
    }
  },
);

async function opened(setup: RolloutSetup) {
  const store = await tempStore();
  const spec = await openRollout({ store, run: testRun(store) }, { reward: { name: "exact-match" }, ...setup }, []);
  return (metadata = {}) => rollout(spec, { prompt: [user("6*7?")], metadata, label: "42" });
}

const perfect = () => scriptedServer(() => completion("42"));
const hangs = () => undefined;
const trickles = (response: ServerResponse) => {
  const timer = setInterval(() => response.write(" "), 20);
  response.on("close", () => clearInterval(timer));
};
const twoSteps = (max_time_s: number) => ({
  graph: graphOf({ a: ["llm"], b: ["llm"] }, ["START a b END"], { max_time_s }) as never,
});

test.each([
  ["an agent's timeout_s", { requests_per_minute: 480 }, { timeout_s: 1 }],
  ["an agent's timeout_s", { tokens_per_minute: 7200 }, { timeout_s: 1 }],
  ["a graph's max_time_s", { requests_per_minute: 960 }, twoSteps(1)],
])("%s leaves out the wait for %o", async (_limit, pace, agent) => {
  const run = await opened({ model: { ...(await perfect()).model, ...pace }, agent, sampling: { max_tokens: 5 } });
  const results = await Promise.all(Array.from({ length: 16 }, () => run()));
  expect(results.map(({ reward, stopReason }) => [reward?.score, stopReason])).toEqual(
    Array(16).fill([1, "completed"]),
  );
});

test("a judge's timeout_s leaves out its backoff", async () => {
  const { model } = await scriptedServer((_body, number) =>
    number === 2
      ? refusal(429, { message: "Slow down." }, { "retry-after": "1" })
      : completion(number === 1 ? "42" : '{"reason": "Right.", "score": 1}'),
  );
  const run = await opened({ model, reward: { name: "judge", rubric: "Is it right?", timeout_s: 0.9 } });
  expect((await run()).reward).toMatchObject({ valid: true, score: 1 });
});

test.each([
  ["hangs", hangs, { timeout_s: 0.3 }],
  ["trickles spaces", trickles, { timeout_s: 0.3 }],
  ["hangs under a graph", hangs, twoSteps(0.5)],
])("a server that %s breaks the attempt, with the cause", async (_how, respond, agent) => {
  const run = await opened({ model: (await scriptedServer(() => respond)).model, agent });
  await expect(run()).rejects.toThrow(/the model had given no reply/);
});

test("a server that hangs after its first reply breaks the attempt too", async () => {
  const { model } = await scriptedServer((_body, number) => (number === 1 ? completion("41") : hangs));
  const run = await opened({ model, agent: { name: "asks-then-waits", timeout_s: 1.5 } });
  await expect(run({ asks: 2, waits_ms: 0 })).rejects.toThrow(/the model had given no reply/);
});

test("a server that says 429 for longer than timeout_s breaks the attempt with its own words", async () => {
  const { model } = await scriptedServer(() => refusal(429, { message: "Slow down." }, { "retry-after": "1" }));
  const run = await opened({ model: { ...model, max_retries: 1 }, agent: { timeout_s: 0.9 } });
  await expect(run()).rejects.toThrow(/429: Slow down/);
});

test("an agent that uses up its own time is scored on its reply, and failed if it has none", async () => {
  const run = await opened({ model: (await perfect()).model, agent: { name: "asks-then-waits", timeout_s: 0.7 } });
  expect(await run({ asks: 1, waits_ms: 60_000 })).toMatchObject({ stopReason: "timeout", reward: { score: 1 } });
  await expect(run({ asks: 0, waits_ms: 60_000 })).rejects.toBeInstanceOf(PermanentError);
});

test("try-it and served agents fail a graph whose node never returns, at its max_time_s", async () => {
  registerComponent("never-returns", { run: () => new Promise(() => {}) });
  const store = await tempStore();
  const config = graphOf({ a: ["never-returns"] }, ["START a END"], { max_time_s: 0.1 });
  const { ending } = await runGraph(
    { config, model: (await perfect()).model, prompt: [user("6*7?")], streams: false },
    {
      ...{ store, run: testRun(store), origin: { kind: "remote" }, plugins: { files: [], faults: [] } },
      ...{ signal: new AbortController().signal, emit: () => {} },
    },
  );
  expect(ending).toEqual({ failure: expect.stringMatching(/^Time ran out before the agent had asked/) });
});

test("time for which the process stood still is left out", async () => {
  const { model } = await scriptedServer(async () => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1600);
    await sleep(20);
    return completion("42");
  });
  const run = await opened({ model, agent: { timeout_s: 1 } });
  expect(await run()).toMatchObject({ stopReason: "completed", reward: { score: 1 } });
});

test("no pacing, retry or pause of the server changes a score", async () => {
  const trouble = fc.record({
    perMinute: fc.option(fc.integer({ min: 150, max: 600 }), { nil: undefined }),
    faults: fc.array(fc.constantFrom(429, 500, 503, "slow 500", "cut", "none"), { maxLength: 3 }),
    answer: fc.constantFrom("42", "41"),
    agent: fc.constantFrom({ timeout_s: 1 }, twoSteps(1)),
  });
  const cases = fc.sample(trouble, { seed: 14, numRuns: 12 }).map(async ({ perMinute, faults, answer, agent }) => {
    const { model } = await scriptedServer(async (_body, number) => {
      const fault = faults[number - 1] ?? "none";
      if (fault === "none") return completion(answer);
      if (fault === "cut") return (response: ServerResponse) => response.destroy();
      if (fault === "slow 500") await sleep(300);
      return refusal(fault === "slow 500" ? 500 : fault, { message: "Busy." }, { "retry-after-ms": "400" });
    });
    const run = await opened({ model: { ...model, requests_per_minute: perMinute }, agent });
    return async () => {
      for (const result of await Promise.all([run(), run()]))
        expect(result).toMatchObject({ stopReason: "completed", reward: { score: answer === "42" ? 1 : 0 } });
    };
  });
  await Promise.all((await Promise.all(cases)).map((check) => check()));
});

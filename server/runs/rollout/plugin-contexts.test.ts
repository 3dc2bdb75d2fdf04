import { join } from "node:path";
import { expect, test } from "vitest";
import { loadCode } from "@/agents/base/load-code";
import { testRun } from "@/test/support/context";
import { oneNode } from "@/test/support/graph";
import { completion, scriptedServer, user } from "@/test/support/router";
import { tempStore } from "@/test/support/store";
import { tempFolder } from "@/test/support/temp-folder";
import { registerBuiltIns } from "@/agents/built-ins";
import { openRollout, type RolloutSetup } from "./open-rollout";
import { rollout } from "./rollout";

const PLUGINS = `
import { registerReward } from "rollgraph";

registerReward("takes-a-tool", (_messages, _label, { trajectoryEvents }) =>
  trajectoryEvents.find(({ type }) => type === "parameters").tools.pop() ? 1 : 0);
registerReward("odd-details", () => ({ score: 1, details: { get broken() { throw new Error("Not now."); } } }));
registerReward("freezes", (_messages, _label, context) => {
  const { answer, signal } = { ...Object.freeze(context) };
  return answer === "42" && signal instanceof AbortSignal && signal === context.signal && !signal.aborted;
});`;

const folder = () => tempFolder({ "plugins.js": PLUGINS });
let loaded: Promise<unknown> | undefined;

async function scoresOf(setup: Omit<RolloutSetup, "model">, count = 1) {
  registerBuiltIns();
  await (loaded ??= loadCode(join(folder(), "plugins.js")));
  const [store, { model }] = [await tempStore(), await scriptedServer(() => completion("42"))];
  const spec = await openRollout({ store, run: testRun(store) }, { model, ...setup }, []);
  const scores = [];
  while (scores.length < count)
    scores.push((await rollout(spec, { prompt: [user("6*7?")], label: "42", metadata: {} })).reward?.score);
  return scores;
}

test("a reward that changes the events it reads changes no other trajectory's", async () => {
  const agent = { graph: oneNode("react", { tools: ["calculator"] }) as never };
  expect(await scoresOf({ agent, reward: { name: "takes-a-tool" } }, 3)).toEqual([1, 1, 1]);
});

test("a reward keeps its score when its details cannot be read", async () => {
  expect(await scoresOf({ reward: { name: "odd-details" } })).toEqual([1]);
});

test("each part of a weighted reward may freeze and copy its context", async () => {
  const rewards = [{ name: "freezes" }, { name: "exact-match", answer_pattern: "(4)", weight: 0 }, { name: "freezes" }];
  expect(await scoresOf({ reward: { name: "weighted", rewards } })).toEqual([1]);
});

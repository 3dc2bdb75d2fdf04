import { getEventListeners, once } from "node:events";
import type { ServerResponse } from "node:http";
import { expect, test } from "vitest";
import { LightSignal } from "@/agents/base/light-signal";
import { registerReward, registerTool } from "@/agents/index";
import { testRun } from "@/test/support/context";
import { eventually } from "@/test/support/eventually";
import { oneNode } from "@/test/support/graph";
import { completion, scriptedServer, user } from "@/test/support/router";
import { tempStore } from "@/test/support/store";
import { openRollout } from "./open-rollout";
import { rollout } from "./rollout";

/** For each piece of work that hangs, a promise that it has been told to stop. */
const hanging: Promise<unknown>[] = [];
function hang(stopped: Promise<unknown>): Promise<never> {
  hanging.push(stopped);
  return new Promise(() => {});
}
registerTool("hangs", { description: "", parameters: {}, execute: (_, { signal }) => hang(once(signal, "abort")) });
registerReward("hangs", (_messages, _label, { signal }) => hang(once(signal, "abort")));

const judge = { name: "judge", rubric: "Is it right?" };

test.each([
  ["the agent's request", 0, {}],
  ["a judge's request", 1, { reward: judge }],
  ["a judge within a weighted reward", 1, { reward: { name: "weighted", rewards: [judge] } }],
  ["a plugin's reward", 1, { reward: { name: "hangs" } }],
  ["a plugin's tool", 0, { agent: { graph: oneNode("tool", { tool: "hangs" }) as never } }],
])("a cancel reaches %s, and leaves no listener", async (_what, answered, setup) => {
  const { model, seen } = await scriptedServer((_body, number) =>
    number <= answered ? completion("42") : (response: ServerResponse) => hang(once(response, "close")),
  );
  const store = await tempStore();
  const spec = await openRollout({ store, run: testRun(store) }, { model, ...setup }, []);
  const task = { prompt: [user("6*7?")], metadata: {}, label: "42" };
  const [runners, hosts] = [new LightSignal(), new AbortController()];
  for (const [signal, controller] of [
    [runners, runners],
    [hosts.signal, hosts],
  ] as const) {
    seen.length = 0;
    const ended = rollout(spec, task, { signal });
    await eventually(() => expect(hanging).toHaveLength(1));
    controller.abort(new Error("Cancelled."));
    await expect(ended).rejects.toThrow("Cancelled.");
    await hanging.pop();
  }
  expect(getEventListeners(hosts.signal, "abort")).toEqual([]);
});

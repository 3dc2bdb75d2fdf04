import { expect, it } from "vitest";
import { workspace } from "../support/cli";
import { modelServer } from "../support/model-server";
import { runConfig } from "../support/run-configs";

const AGENT = `
import { BaseAgent, registerAgent } from "rollgraph";

const tried = new Set<string>();
class Unruly extends BaseAgent {
  async runTrajectory({ prompt, label, metadata }) {
    const response = await this.callLlm(prompt);
    console.log("noise on standard output");
    const { does } = metadata;
    if (does === "throw") throw new Error("my own bug");
    if (does === "throw once" && !tried.has(does)) throw (tried.add(does), new Error("a passing fault"));
    if (does === "nan") return NaN;
    if (does === "never") await new Promise(() => {});
    if (does === "linger") await new Promise((resolve) => setTimeout(resolve, 1e6));
    if (does === "exit") process.exit(3);
    if (does === "block") for (;;);
    return this.rewardFn([...prompt, response.choices[0].message], label, metadata);
  }
}
registerAgent("unruly", Unruly);`;

async function outcomesOf(behaviours: string[], agent: object = {}, files: object = {}) {
  const server = await modelServer();
  const rows = behaviours.map((does) => ({ question: "hi", answer: "hi", does }));
  const config = runConfig(server, "echo", rows, { agent: { name: "unruly", ...agent } }, { retry_limit: 1 });
  const { json, exported } = workspace(
    { "custom/unruly.ts": AGENT, "run.json": config, ...files },
    { ROLLGRAPH_BLOCK_LIMIT_S: "8" },
  );
  const { value, stderr } = await json(["run", "run.json"]);
  expect(value.status).toBe("finished");
  return { lines: await exported(value.run_id), stderr };
}

const right = { status: "scored", reward: { score: 1 } };
const failedWith = (cause: string) => ({ status: "failed", reward: null, error: expect.stringContaining(cause) });

it("lets a plugin that throws, returns NaN or never returns cost only its own trajectory", async () => {
  const { lines } = await outcomesOf(["well", "throw", "throw once", "nan", "never"]);
  expect(lines).toMatchObject([
    right,
    failedWith("my own bug"),
    right,
    { status: "unscored" },
    failedWith("never returns"),
  ]);
});

it("ends a chat's turn when its agent never returns", async () => {
  const config = { model: { base_url: (await modelServer()).url, name: "echo" }, agent: { name: "unruly" } };
  const { start } = workspace({ "custom/unruly.ts": AGENT, "run.json": config });
  const { code, stderr } = await start(["chat", "run.json", "--metadata", "{does: never}"], { stdin: "hi\n" }).ended;
  expect([code, stderr]).toEqual([1, expect.stringContaining("The agent never returns")]);
});

it("scores an agent that outlasts its time limit on what it wrote, beside files that do not load", async () => {
  const files = { "custom/a-exits.js": "process.exit(0);", "custom/broken.ts": "\nconst = ;" };
  const { lines, stderr } = await outcomesOf(["linger"], { timeout_s: 3 }, files);
  expect(lines).toMatchObject([{ ...right, stop_reason: "timeout" }]);
  expect(stderr).toMatch(/a-exits.js did not load/);
  expect(stderr).toMatch(/broken.ts, line 2, did not load/);
});

it("lets a plugin that exits the process or blocks it cost only its own trajectory", async () => {
  const { lines } = await outcomesOf(["well", "exit", "well", "block", "well"]);
  expect(lines).toMatchObject([right, failedWith("exited with code 3"), right, failedWith("blocked"), right]);
});

import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, onTestFinished } from "vitest";
import type { Group } from "@/core/training";
import { startRedis } from "@/scripts/test-servers.mjs";
import { countTrajectories } from "@/server/store/run-transitions";
import { openStore } from "@/server/store/store";
import { readTrajectories } from "@/server/store/trajectory-records";
import { workspace } from "../support/cli";
import { eventually } from "../support/eventually";
import { oneNodeGraph } from "../support/run-configs";
import { lacksBubblewrap } from "../support/sandboxes";
import { POSTGRES_URL, tempDatabase } from "../support/store";
import { linesIn } from "../support/group-lines";
import { openConfig, policyServer, rowsOf, sampledText, trainer } from "../support/trainer";
import { webServer } from "../support/web-server";

const byRow = (groups: Group[]) => groups.toSorted((a, b) => a.row - b.row);
const rewardsOf = ({ trajectories }: Group) => trajectories.map(({ reward }) => reward).sort();
const numbered = (word: string, count: number) => rowsOf(...Array.from({ length: count }, (_, at) => `${word} ${at}`));
const linesOf = (text: string): Group[] =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

async function storeAt(home: string) {
  const store = await openStore({ home });
  onTestFinished(() => store.close());
  return store;
}

it("serves a trainer step after step, and loses or doubles nothing when either side stops", async () => {
  const [policy, moved] = [await policyServer(), await policyServer()];
  const { serve, home } = workspace();
  const app = await serve();
  const source = { agent: { name: "calculator" }, num_trajectories_per_prompt: 3 };
  const run = await trainer(app.url, openConfig(policy.model, source));
  const asked = (word: string) => policy.seen.filter(({ body }) => JSON.stringify(body.messages).includes(word)).length;

  // Tokens, advantages, and a trajectory that broke.
  const first = byRow(await run.groups({ step: 0, rows: rowsOf("coin", "flaky", "same", "same") }));
  expect(first.map(rewardsOf)).toEqual([
    [0, 1, 1],
    [0, 1],
    [1, 1, 1],
    [1, 1, 1],
  ]);
  const advantagesOf = (at: number) => first[at]!.trajectories.map(({ advantage }) => +advantage.toFixed(3)).sort();
  expect([0, 1, 2].map(advantagesOf)).toEqual([
    [-1.155, 0.577, 0.577],
    [-0.707, 0.707],
    [0, 0, 0],
  ]);
  expect(first[1]!.left_out).toMatchObject([{ status: "failed", error: expect.stringContaining("400") }]);
  const [sequence, ...others] = first[2]!.trajectories[0]!.conversations[0]!.sequences;
  expect([sampledText(sequence!), others]).toEqual(["<call>yes", []]);
  expect(String.fromCodePoint(...sequence!.token_ids)).toMatch(/same\[assistant]<call>\[tool]42\[assistant]yes$/);
  expect(sequence!.logprobs).toEqual(sequence!.token_ids.map((id, at) => (sequence!.loss_mask[at] ? -id / 1000 : 0)));
  const [stored] = await readTrajectories(await storeAt(home), run.id, [6]);
  const records = stored!.events.flatMap((event) => (event.type === "model_call" ? [event.tokens!] : []));
  expect(String.fromCodePoint(...records[1]!.prompt_rest!)).toBe("[tool]42[assistant]");

  // A later step, on another model at another address, passes one that is stuck.
  const stuck = run.groups({ step: 1, rows: rowsOf("wait 1", "quick") });
  const model = { ...moved.model, name: "lora-2" };
  expect(await run.groups({ step: 2, rows: rowsOf("moved"), model })).toMatchObject([{ step: 2, model: "lora-2" }]);
  expect([new Set(moved.seen.map(({ body }) => body.model)), asked("moved")]).toEqual([new Set(["lora-2"]), 0]);
  await eventually(async () => expect((await run.get("/steps")).steps[1]).toMatchObject({ step: 1, unfinished: 3 }));
  expect(await (await run.post("steps/1/cancel")).json()).toMatchObject({ cancelled: 3 });
  expect(await stuck).toMatchObject([
    { row: 1, model: "m", left_out: [] },
    { row: 0, trajectories: [], left_out: Array(3).fill({ status: "cancelled" }) },
  ]);

  // A hold waits for the requests under way, and stops their second turns and new rows.
  const held = run.groups({ step: 3, rows: rowsOf("wait 3") });
  await eventually(() => expect(asked("wait 3")).toBe(3));
  let isHeld = false;
  const holding = run.post("hold").then(() => (isHeld = true));
  await eventually(async () => expect((await run.get("/steps")).held).toBe(true));
  const late = await run.post("groups", { step: 3, rows: rowsOf("late") });
  expect(isHeld).toBe(false);
  policy.open();
  await holding;
  const whenHeld = policy.seen.length;
  expect((await run.get("/steps")).steps[3].unfinished).toBeGreaterThanOrEqual(3);
  await run.post("hold");
  expect([policy.seen.length, asked("late")]).toEqual([whenHeld, 0]);
  await run.post("release");
  expect([...(await held), ...linesOf(await late.text())].map(rewardsOf)).toEqual([
    [1, 1, 1],
    [1, 1, 1],
  ]);

  // More rows than are needed.
  policy.shut();
  const kept = byRow(await run.groups({ step: 4, keep: 2, rows: rowsOf("sure", "coin a", "coin b", "wait 4") }));
  expect(kept.map(({ trajectories }) => trajectories.length)).toEqual([0, 3, 3, 0]);
  expect(kept.map(({ dropped }) => dropped)).toEqual([expect.any(String), undefined, undefined, "surplus"]);
  expect(await run.groups({ step: 4, keep: 1, rows: rowsOf("sure") })).toMatchObject([{ dropped: "no_signal" }]);

  // Refusals store nothing.
  const { trajectories: before } = await run.get();
  for (const [request, cause] of [
    [{ rows: numbered("many", 10_001) }, /10,?000/],
    [{ rows: [...rowsOf("fine"), { answer: "yes" }] }, /rows\[1].*question/],
    [{ rows: [{ question: " ", answer: "yes" }] }, /is empty. Fill it in, or leave such rows out\./],
    [{ rows: rowsOf("fine"), model: { connection: "nowhere" } }, /nowhere/],
  ] as const)
    await expect(run.groups({ step: 5, ...request })).rejects.toThrow(new RegExp(`^4.*${cause.source}`));
  expect((await run.get()).trajectories).toBe(before);

  // The trainer drops its connection, and then the server is killed.
  const request = { step: 5, rows: rowsOf("wait 5", "early", "early too") };
  const reader = linesIn(await run.post("groups", request, "step-5"));
  const early = [(await reader.next()).value, (await reader.next()).value];
  await reader.return(undefined);
  app.child.kill("SIGKILL");
  await app.ended;
  policy.open();
  run.url = (await serve()).url;
  const rest = await run.groups(request, "step-5", "?from=2");
  expect(rest).toMatchObject([{ row: 0, left_out: [] }]);
  expect(await run.groups(request, "step-5")).toEqual([...early, ...rest]);
  expect(asked("early")).toBe(2 * 3 * 2);
  await expect(run.groups({ ...request, step: 6 }, "step-5")).rejects.toThrow(/^409/);

  // A rule scores what has come and what comes, by step.
  await run.post("rules", { name: "refuses", reward: { name: "regex", pattern: "^no$" } });
  await eventually(async () => {
    const { steps } = await run.get("/steps?score=refuses");
    expect([steps[0].mean, steps[5].mean]).toEqual([expect.closeTo((1 / 3 + 1 / 2) / 4), 0]);
  });

  await run.post("scores", { name: "agrees", reward: { name: "regex", pattern: "^yes$" } });
  await eventually(async () => expect((await run.get("/steps?score=agrees")).steps[5]).toMatchObject({ mean: 1 }));

  expect(await (await run.post("close")).json()).toMatchObject({ status: "finished", trajectories: before + 9 });
  await expect(run.groups({ step: 6, rows: rowsOf("more") })).rejects.toThrow(/^409.*closed/);
  expect(await run.groups(request, "step-5")).toEqual([...early, ...rest]);
  expect((await run.get("/steps")).steps[0]).toMatchObject({
    ...{ groups: 4, scored: 11, left_out: 1, no_signal: 0.5, output_tokens: expect.closeTo((9 * 9 + 2 * 8) / 11) },
    ...{ mean: expect.closeTo((2 / 3 + 1 / 2 + 2) / 4), stop_reasons: { completed: 11 } },
  });
  const exported = async (format: string) =>
    linesOf(await (await fetch(`${run.url}/api/v1/runs/${run.id}/export?format=${format}`)).text());
  expect((await exported("rl")).slice(0, 4)).toEqual(first);
  expect(await exported("jsonl")).toContainEqual(expect.objectContaining({ step: 2, model: "lora-2" }));
});

it("gives a key's groups once in every state of the run, which the commands steer", async () => {
  const policy = await policyServer();
  const config = openConfig(policy.model);
  const { serve, cli, json } = workspace({ "run.json": config });
  const app = await serve();
  const run = await trainer(app.url, config);
  const training = async (command: string, ...more: string[]) =>
    (await json(["training", command, run.id, ...more])).value;

  const first = { step: 1, rows: numbered("coin", 3) };
  const host = Number(execFileSync("pgrep", ["-P", String(app.child.pid), "-f", "host\\.cjs"], { encoding: "utf8" }));
  expect(host).toBeGreaterThan(0);
  process.kill(host, "SIGSTOP");
  // Three tries at once, which the host dies with.
  const tries = Promise.all([1, 2, 3].map(() => run.groups(first, "first")));
  await sleep(300).finally(() => process.kill(host, "SIGKILL"));
  const [groups, ...repeats] = await tries;
  expect([repeats, policy.seen.length]).toEqual([[groups, groups], 6]);
  await expect(run.groups({ step: 1, rows: rowsOf("other") }, "first")).rejects.toThrow(/^409.*another request/);
  await expect(run.groups(first, "first", "?from=4")).rejects.toThrow(/^400.*at most 3/);
  for (const key of [undefined, "second"])
    await expect(run.groups(first, key, "?from=1")).rejects.toThrow(/^409.*no earlier request/);
  expect((await run.get()).trajectories).toBe(6);

  // The key of a refused request is still free. Its rows wait through a hold and a pause.
  expect(await training("hold")).toMatchObject({ open: true, held: true });
  const second = { step: 2, rows: rowsOf("wait 2", "quick") };
  const held = await run.post("groups", second, "second");
  await run.post("pause");
  expect(linesOf(await held.text())).toMatchObject([{ error: { code: "paused" } }]);
  expect(await run.groups(first, "first")).toEqual(groups);
  await run.post("resume");
  expect(policy.seen).toHaveLength(6);
  expect(await training("release")).toMatchObject({ open: true, held: false });
  const reader = linesIn(await run.post("groups", second, "second"));
  expect((await reader.next()).value).toMatchObject({ row: 1, left_out: [] });
  expect(await training("close")).toMatchObject({ status: "running", open: false });
  expect(await training("cancel", "2")).toMatchObject({ cancelled: 2 });
  const straggler = (await reader.next()).value;
  expect(straggler).toMatchObject({ row: 0, trajectories: [] });
  expect(await run.groups(second, "second", "?from=1")).toEqual([straggler]);
  expect(await run.get()).toMatchObject({ status: "finished", trajectories: 10 });

  const dataset = { ...config.data_source.dataset, rows: rowsOf("held out") };
  const { run_id } = await app.run({ ...config, data_source: { ...config.data_source, dataset } });
  await training("link", run_id, "2");
  const { stdout } = await cli(["training", "steps", run.id]);
  expect(stdout).toMatch(new RegExp(`^1 +m +3 +0.5 [^]*^2 +inline rows +${run_id} +finished +1 `, "m"));

  const doomed = await trainer(app.url, config);
  const waiting = await doomed.post("groups", { step: 1, rows: rowsOf("wait") });
  await fetch(`${app.url}/api/v1/runs/${doomed.id}`, { method: "DELETE" });
  expect(linesOf(await waiting.text())).toMatchObject([{ error: { code: "deleted" } }]);
  await expect(doomed.groups(first)).rejects.toThrow(/^404/);

  // Rows sent to a command's run would be read with the command's permissions.
  run.id = /Run (\w+) is open/.exec((await cli(["training", "open", "run.json"])).stderr)![1]!;
  await expect(run.groups(first)).rejects.toThrow(/^403/);
});

it("trains a graph, an LlmAgent, a program and a service, each on the model of its step", async () => {
  const policy = await policyServer();
  const service = await webServer(() => ({ body: { answer: "yes" } }));
  const app = await workspace({}, { ROLLGRAPH_ALLOW_COMMANDS: "*" }).serve();
  const program = `import json, os, urllib.request as web
body = json.dumps({"model": "any", "messages": [{"role": "user", "content": "hi"}]}).encode()
headers = {"content-type": "application/json", "authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
reply = json.load(web.urlopen(web.Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body, headers)))
print(reply["choices"][0]["message"]["content"])`;
  const command = { agent: { command: ["python3", "-c", program] }, sandbox: { type: "local" } };
  const kinds: [source: object, sampled: string[]][] = [
    [{ agent: { graph: oneNodeGraph() } }, ["next: <call>yes"]],
    [{ agent: { config: { tools: { calculator: {} } } } }, ["next: <call>yes"]],
    [{ agent: { url: service.url, answer_path: "answer" } }, []],
  ];
  if (!lacksBubblewrap) kinds.push([command, ["next: yes"]]);
  for (const [source, sampled] of kinds) {
    const run = await trainer(app.url, openConfig(policy.model, source));
    const [group] = await run.groups({ step: 7, rows: rowsOf("hi"), model: { name: "next" } });
    expect([group!.left_out, rewardsOf(group!)]).toEqual([[], [1, 1]]);
    const sequences = group!.trajectories[0]!.conversations.flatMap((each) => each.sequences);
    expect(sequences.map((each) => `${each.model}: ${sampledText(each)}`)).toEqual(sampled);
    await run.post("close");
  }
});

it("rolls a plugin out from standard input, and waits for a reader that is slow", async () => {
  const policy = await policyServer();
  const config = openConfig(
    policy.model,
    { agent: { name: "mine" }, num_trajectories_per_prompt: 1 },
    { concurrency: 8 },
  );
  const plugin = `import { BaseAgent, registerAgent } from "rollgraph";
    registerAgent("mine", class extends BaseAgent {
      async runTrajectory({ prompt }) {
        return this.rewardFn([...prompt, (await this.callLlm(prompt)).choices[0].message]);
      }
    });`;
  const { start, json, home } = workspace({ "run.json": config, "custom/mine.js": plugin });
  const rows = numbered("long ".repeat(200), 400);
  const stdin = [
    { step: 1, rows },
    { step: 2, rows: rowsOf("coin") },
  ]
    .map((line) => JSON.stringify(line))
    .join("\n");
  const opened = start(["training", "open", "run.json"], { stdin });
  opened.child.stdout!.pause();
  const [, id] = await opened.waitFor(/Run (\w+) is open/);
  const store = await storeAt(home);
  // Work is taken in order, so the second step is reached only by passing over the first.
  await eventually(() => expect(JSON.stringify(policy.seen.at(-1)?.body.messages)).toContain("coin"));
  expect((await countTrajectories(store, id!)).pending).toBeGreaterThan(100);
  opened.child.stdout!.resume();
  const { code, stdout } = await opened.ended;
  expect([code, new Set(linesOf(stdout).map(({ step, row }) => `${step} ${row}`)).size]).toEqual([0, 401]);
  expect(policy.seen).toHaveLength(401);
  expect((await json(["training", "steps", id!])).value).toMatchObject({
    open: false,
    steps: [{ step: 1, groups: 400, mean: 1 }, { step: 2 }],
  });
  expect((await json(["training", "groups", id!, "1"])).value).toHaveLength(400);
});

it.skipIf(!POSTGRES_URL)("shares a step among workers, holds them all, and outlives one", async () => {
  const [policy, redis] = [await policyServer(), await startRedis()];
  onTestFinished(() => redis.stop());
  const env = { DATABASE_URL: await tempDatabase(), REDIS_URL: redis.url };
  const { serve, start } = workspace({}, env);
  const app = await serve();
  const worker = start(["worker"]);
  const run = await trainer(app.url, openConfig(policy.model, { agent: { name: "calculator" } }, { concurrency: 8 }));
  const store = await openStore({ home: app.home, databaseUrl: env.DATABASE_URL });
  const distinct = async (sql: string) => (await store.query(sql)).length;
  await eventually(async () => expect(await distinct("SELECT id FROM workers WHERE role = 'runner'")).toBe(2));
  const owners = "SELECT DISTINCT owner FROM trajectories WHERE status = 'running'";
  await run.groups({ step: 0, rows: numbered("warm", 40) });

  const groups = run.groups({ step: 1, rows: numbered("wait", 12), model: { name: "next" } });
  await eventually(async () => expect(await distinct(owners)).toBe(2));
  const holding = run.post("hold");
  await eventually(async () => expect((await run.get("/steps")).held).toBe(true));
  policy.open();
  await holding;
  const whenHeld = policy.seen.length;
  worker.child.kill("SIGKILL");
  await worker.ended;
  expect(policy.seen).toHaveLength(whenHeld);
  await run.post("release");
  expect(byRow(await groups).map((group) => [group.row, rewardsOf(group)])).toEqual(
    Array.from({ length: 12 }, (_, row) => [row, [1, 1]]),
  );
  expect(new Set(policy.seen.slice(160).map(({ body }) => body.model))).toEqual(new Set(["next"]));
  expect(await (await run.post("close")).json()).toMatchObject({ status: "finished", scored: 104 });
  await store.close();
});

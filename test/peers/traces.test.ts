import { execFile } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { nodeWith, pythonWith } from "@/scripts/test-packages.mjs";
import { workspace } from "@/test/support/cli";
import { webServer } from "@/test/support/web-server";

const python = pythonWith("traces", [
  "langgraph==1.3.6",
  "langchain-openai==1.8.11",
  "openinference-instrumentation-langchain==0.1.90",
  "opentelemetry-distro==0.67b1",
  "opentelemetry-exporter-otlp-proto-http==1.46.1",
  "opentelemetry-instrumentation-openai-v2==2.4b0",
  "opentelemetry-util-genai==0.4b0",
]);
const node = nodeWith("traces-js", [
  "ai@7.0.185",
  "@ai-sdk/otel@1.0.185",
  "@ai-sdk/openai-compatible@2.0.92",
  "@opentelemetry/exporter-trace-otlp-http@0.223.3",
  "@opentelemetry/sdk-trace-node@2.12.2",
  "zod@4.6.7",
]);
const appFile = (name: string) => join(import.meta.dirname, "traces", name);
const instrumented = (name: string) => [
  join(python, "opentelemetry-instrument"),
  join(python, "python"),
  appFile(name),
];

/** Uses the tool when asked to add, and otherwise gives up. */
const model = () =>
  webServer(({ body }) => {
    const last = JSON.parse(body).messages.at(-1);
    const call = { id: "call_1", type: "function", function: { name: "add", arguments: '{"a":2,"b":3}' } };
    const said = last.role === "tool" ? { content: "It is 5." } : { content: "No idea." };
    const message = {
      role: "assistant",
      ...(last.content.startsWith("Add") ? { content: null, tool_calls: [call] } : said),
    };
    const choices = [{ index: 0, message, finish_reason: message.content ? "stop" : "tool_calls" }];
    return {
      body: {
        id: "c",
        created: 1,
        model: "small",
        choices,
        usage: { prompt_tokens: 11, completion_tokens: 7, total_tokens: 18 },
      },
    };
  });

it("shows the four nodes of a LangGraph app, run as a command, and their rewards", async () => {
  const [app, { url }] = [await workspace({}, { ROLLGRAPH_ALLOW_COMMANDS: "*" }).serve(), await model()];
  const rows = [
    { q: "Add 2 and 3.", a: "5" },
    { q: "Guess.", a: "5" },
  ];
  const { run_id, ...summary } = await app.run({
    model: { base_url: url, name: "small" },
    data_source: {
      dataset: { rows, input_key: "q", label_key: "a" },
      agent: { name: "command", command: instrumented("langgraph_app.py") },
      reward: { name: "numeric" },
    },
  });
  expect(summary).toMatchObject({ scored: 2, mean_reward: 0.5, model_calls: 3, tool_calls: 1 });
  const { graph } = await app.query<{ graph: { nodes: Record<string, unknown>[] } }>("runs.overview", { run_id });
  expect(Object.fromEntries(graph.nodes.map(({ node, mean, tokens }) => [node, [mean, tokens]]))).toEqual({
    plan: [0.5, 18],
    lookup: [1, 0],
    answer: [1, 18],
    check: [0.5, 0],
    "add()": [1, null],
  });
}, 300_000);

it("reads the traces of OpenInference, the GenAI instrumentation and both of the AI SDK's", async () => {
  const [app, { url }] = [await workspace().serve(), await model()];
  copyFileSync(appFile("ai-sdk-app.mjs"), join(node, "app.mjs"));
  const apps = {
    openinference: [instrumented("langgraph_app.py"), ["plan", "lookup", "answer", "check"]],
    genai: [instrumented("openai_app.py"), undefined],
    ai: [[process.execPath, join(node, "app.mjs"), "OpenTelemetry"], ["adder"]],
    "ai-legacy": [[process.execPath, join(node, "app.mjs"), "LegacyOpenTelemetry"], ["adder"]],
  } as const;
  const check = async ([name, [[program, ...args], path]]: [string, (typeof apps)[keyof typeof apps]]) => {
    const env = {
      NODE_ENV: "test" as const,
      OPENAI_API_KEY: "none",
      OPENAI_BASE_URL: url,
      OTEL_SERVICE_NAME: name,
      OTEL_EXPORTER_OTLP_ENDPOINT: app.url,
      OTEL_EXPORTER_OTLP_PROTOCOL: "http/protobuf",
      OTEL_METRICS_EXPORTER: "none",
      OTEL_LOGS_EXPORTER: "none",
      OTEL_PYTHON_DISABLED_INSTRUMENTATIONS: name === "genai" ? "langchain" : "openai",
      OTEL_SEMCONV_STABILITY_OPT_IN: "gen_ai_latest_experimental",
      OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: "span_only",
    };
    const running = promisify(execFile)(program!, args, { env });
    running.child
      .stdin!.on("error", () => undefined)
      .end('{"prompt": [{"role": "user", "content": "Add 2 and 3."}]}\n');
    await running;
    const get = async (route: string) => (await fetch(`${app.url}/api/v1/${route}`)).json();
    const run = async () => (await get("runs")).items.find((each: { name: string }) => each.name === name);
    const totals = { trajectories: 1, model_calls: 2, tool_calls: 1, usage: { input_tokens: 22, output_tokens: 14 } };
    await expect.poll(run, { timeout: 30_000, interval: 500 }).toMatchObject(totals);
    const { run_id } = await run();
    const { messages, answer } = await get(`trajectories/${run_id}-0`);
    expect([answer, ...messages.slice(-4)], name).toMatchObject([
      "It is 5.",
      { role: "user", content: "Add 2 and 3." },
      { role: "assistant", tool_calls: [{ id: "call_1", function: { name: "add" } }] },
      { role: "tool", tool_call_id: "call_1", content: "5" },
      { role: "assistant", content: "It is 5." },
    ]);
    const { graph } = await app.query<{ graph: { paths: { path: string[] }[] } }>("runs.overview", { run_id });
    expect(graph.paths[0]?.path, name).toEqual(path);
  };
  await Promise.all(Object.entries(apps).map(check));
}, 300_000);

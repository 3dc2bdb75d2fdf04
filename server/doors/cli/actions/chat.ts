import { createInterface } from "node:readline";
import { readConfig } from "@/core/config-text";
import { InputError, messageOf } from "@/core/errors";
import { EventLog } from "@/core/event-log";
import type { JsonObject } from "@/core/json";
import { jsonObjectSchema, parseInput } from "@/core/parse-input";
import type { ChatMessage } from "@/core/messages";
import { localOrigin } from "@/server/system/permissions";
import { newId } from "@/server/system/ids";
import { describeModel } from "@/server/models/router/describe-model";
import { loadPlugins } from "@/server/runs/plugins/load-plugins";
import { pluginFiles } from "@/server/runs/plugins/plugin-files";
import { lookForAbandonedAgents } from "@/server/runs/rollout/never-settles";
import { openRollout } from "@/server/runs/rollout/open-rollout";
import { rollout, type RolloutSpec } from "@/server/runs/rollout/rollout";
import { openRunEnvironment } from "@/server/runs/rollout/run-environment";
import { recordedState } from "@/server/runs/rollout/tool-state";
import { cleanUpAfterCrashes } from "@/server/store/clean-up";
import { openStore } from "@/server/store/store";
import { type ChatOptions, chatSetup } from "../chat/chat-setup";
import { printAside, TurnPrinter } from "../chat/turn-printer";
import { EXIT_NOT_CLEAN } from "../output";

interface Conversation {
  history: ChatMessage[];
  metadata: JsonObject;
  /** The tools' state as the last turn left it. */
  state?: JsonObject;
}

/** Adds the question and its answer to the conversation. A turn that breaks leaves it as it was. */
async function takeTurn(
  spec: RolloutSpec,
  conversation: Conversation,
  content: string,
  signal: AbortSignal,
): Promise<void> {
  const printer = new TurnPrinter();
  const asked: ChatMessage = { role: "user", content };
  const { history, metadata, state } = conversation;
  try {
    const attempt = {
      log: new EventLog(printer.onEvent),
      onToken: printer.onToken,
      state,
      signal,
      goesOn: history.length > 0,
    };
    const result = await rollout(spec, { prompt: [...history, asked], metadata }, attempt);
    printer.finish(result);
    conversation.state = recordedState(result.events) ?? {};
    if (result.answer !== "") history.push(asked, { role: "assistant", content: result.answer });
  } catch (error) {
    printer.endLine();
    if (error instanceof InputError) throw error;
    printAside(signal.aborted ? "Interrupted." : `Error: ${messageOf(error)}`);
    if (!signal.aborted) process.exitCode = EXIT_NOT_CLEAN;
  }
}

async function converse(spec: RolloutSpec, metadata: JsonObject): Promise<void> {
  const { isTTY } = process.stdin;
  const lines = createInterface({ input: process.stdin, output: isTTY ? process.stderr : undefined, prompt: "> " });
  let conversation: Conversation = { history: [], metadata };
  let turn: AbortController | undefined;
  let [isReading, isLeaving] = [true, false];
  function leave(): void {
    isLeaving = true;
    turn?.abort();
    lines.close();
  }
  // At a terminal, Ctrl-C ends the turn in progress, or else the chat.
  lines.on("SIGINT", () => (turn ? turn.abort() : leave())).on("close", () => (isReading = false));
  process.once("SIGINT", leave).once("SIGTERM", leave);

  if (isTTY) lines.prompt();
  try {
    for await (const line of lines) {
      const text = line.trim();
      if (isLeaving || text === "/exit") break;
      if (text === "/clear") conversation = { history: [], metadata };
      else if (text !== "") await takeTurn(spec, conversation, text, (turn = new AbortController()).signal);
      turn = undefined;
      if (isTTY && isReading) lines.prompt();
    }
  } finally {
    lines.close();
    process.stdin.destroy();
  }
}

export async function chat(file: string, options: ChatOptions): Promise<void> {
  const origin = localOrigin(file);
  const store = await openStore();
  await cleanUpAfterCrashes(store);
  const run = openRunEnvironment(store, newId(), origin);
  try {
    for (const fault of (await loadPlugins(pluginFiles(store.home, origin))).faults) {
      printAside(
        `${fault.file}${fault.line === undefined ? "" : `, line ${fault.line}`} did not load: ${fault.message}`,
      );
    }
    const setup = await chatSetup(file, options, store);
    const name = "--metadata";
    const metadata = parseInput(jsonObjectSchema, readConfig(options.metadata ?? "", { name }), name);
    const model = await describeModel(store, run, setup.model);
    const spec = await openRollout({ store, run }, setup, Object.keys(metadata));
    if (model.simulated)
      printAside("The practice model is simulated and only does word problems. Choose a real one with --model.");
    if (process.stdin.isTTY) printAside(`Talking to ${model.label}. /clear starts over, and /exit or Ctrl-D leaves.`);
    lookForAbandonedAgents();
    await converse(spec, metadata);
  } finally {
    await run.close();
    await store.close();
  }
}

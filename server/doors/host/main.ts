// A host process: it loads the plugins of one origin, and runs host methods for its parent.
import { hasLoadedCode } from "@/agents/base/load-code";
import type { Origin } from "@/core/origin";
import { newId } from "@/server/system/ids";
import { registerBuiltInProviders } from "@/server/models/providers/register";
import { loadPlugins, type PluginReport } from "@/server/runs/plugins/load-plugins";
import { endWhenOrphaned, serveParent } from "@/server/runs/host/serve-parent";
import { openRunEnvironment } from "@/server/runs/rollout/run-environment";
import { redactJson } from "@/server/system/redact";
import { openStore, type Store } from "@/server/store/store";
import type { HostContext } from "@/server/runs/host/host-context";
import { hostMethods } from "./methods";
import { type FromHost, packError, type ToHost } from "@/server/runs/host/protocol";

type Method = (input: unknown, host: HostContext<unknown>) => unknown;

const calls = new Map<number, { controller: AbortController; ended: Promise<void> }>();
let setting: { store: Store; origin: Origin; plugins: PluginReport };

async function start({ origin, files, faults }: Extract<ToHost, { type: "start" }>): Promise<void> {
  if (files.length > 0) endWhenOrphaned();
  const store = await openStore();
  registerBuiltInProviders();
  const loaded = await loadPlugins(files, (file) => parent.send({ type: "loading", file }));
  setting = { store, origin, plugins: { ...loaded, faults: [...faults, ...loaded.faults] } };
  parent.send({ type: "ready" });
}

async function answer({ id, method, input }: Extract<ToHost, { type: "call" }>, signal: AbortSignal): Promise<void> {
  const run = openRunEnvironment(setting.store, newId(), setting.origin);
  const emit = (value: unknown): void => parent.send({ type: "progress", id, value: redactJson(value) });
  try {
    const value = await (hostMethods[method as keyof typeof hostMethods] as Method)(input, {
      run,
      signal,
      emit,
      ...setting,
    });
    parent.send({ type: "result", id, value: redactJson(value) });
  } catch (error) {
    parent.send({ type: "error", id, error: packError(error) });
  }
  await run.close();
  calls.delete(id);
}

async function endCalls(): Promise<void> {
  for (const call of calls.values()) call.controller.abort();
  await Promise.all([...calls.values()].map((call) => call.ended));
}

async function stop({ mayBecomeRunner }: Extract<ToHost, { type: "stop" }>): Promise<void> {
  await endCalls();
  // What users' code did to this process must not reach a run.
  if (!mayBecomeRunner || hasLoadedCode()) return parent.finish();
  await setting.store.close();
  await import("@/server/runs/runner/main");
  parent.become("runner");
}

const parent = serveParent<ToHost, FromHost>((message) => {
  if (message.type === "start") void start(message);
  else if (message.type === "abort") calls.get(message.id)?.controller.abort();
  else if (message.type === "stop") void stop(message);
  else {
    const controller = new AbortController();
    calls.set(message.id, { controller, ended: answer(message, controller.signal) });
  }
}, endCalls);

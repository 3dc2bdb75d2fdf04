import type { JsonObject } from "@/core/json";
import { inPages } from "@/core/lists";
import { type AgentBlock, dataSourcesOf, type RunConfig } from "@/core/run-config";
import type { FrozenSource, RunRecord } from "@/core/run-record";
import type { HostContext } from "@/server/runs/host/host-context";
import { type DraftRequest, draftRun } from "@/server/runs/launch/draft-run";
import { describeOthers, llmAgentModels, nodeModels } from "@/server/runs/launch/other-models";
import { WorkWriter } from "@/server/runs/launch/work-writer";
import { prepareAgent } from "@/server/runs/rollout/resolve-agent";
import { readLimits } from "@/server/store/limits";
import { readStoredTasks } from "@/server/store/tasks";
import type { TaskPlace } from "./held-out";

const READ_AT_ONCE = 200;

export interface TestRun {
  optimizationId: string;
  parent: RunRecord & { config: RunConfig };
  tasks: readonly TaskPlace[];
  repeats: number | undefined;
  /** Those of the search's tasks, which the winner may read. */
  metadataKeys: readonly string[];
  /** By default, the original. */
  winner?: JsonObject;
}

/** Stores an ordinary run of the parent's config on the held-out tasks alone, paused. */
export function prepareTestRun(test: TestRun, host: HostContext, draft: DraftRequest): Promise<string> {
  const { parent, winner } = test;
  const { store, run } = host;
  return draftRun(host, draft, async (runId) => {
    const limits = await readLimits(store);
    const work = new WorkWriter(store, runId, limits);
    const sources: FrozenSource[] = [];
    for (const [at, given] of dataSourcesOf(parent.config).entries()) {
      const [source, indexes] = [parent.frozen.sources[at], test.tasks.filter((task) => task.source === at)];
      if (!source || indexes.length === 0) continue;
      const rollouts = test.repeats ?? source.rollouts;
      const metadataKeys = new Set(test.metadataKeys);
      for (const some of inPages(indexes, READ_AT_ONCE)) {
        const page = some.map(({ index }) => index);
        const stored = await readStoredTasks(store, parent.id, page);
        const tasks = page.flatMap((index) => stored.get(index) ?? []);
        for (const task of tasks) for (const key of Object.keys(task.metadata)) metadataKeys.add(key);
        await work.add(sources.length, tasks, rollouts);
      }
      const config = { ...given, num_trajectories_per_prompt: rollouts, agent: (winner as AgentBlock) ?? given.agent };
      const frozen = { ...source, config, rollouts, tasks: indexes.length };
      if (winner) {
        const facts = { run, limits, hasSandbox: given.sandbox.type !== "none", metadataKeys: [...metadataKeys] };
        const { agent, graph } = await prepareAgent(store, config.agent, parent.config.tools, facts);
        Object.assign(frozen, { agent, graph, agent_label: `${source.agent_label}, optimised` });
      }
      sources.push(frozen);
    }
    const { models: known = [] } = parent.frozen;
    const named = sources.flatMap(({ agent, graph }) => [...llmAgentModels(agent), ...nodeModels(graph?.config)]);
    const others = await describeOthers(host, parent.config.model, named);
    const added = others.filter(({ label }) => !known.some((model) => model.label === label));
    const configs = sources.flatMap(({ config }) => config ?? []);
    return {
      name: `${parent.name} (${winner ? "optimised" : "original"}, held out)`,
      kind: "run",
      status: "paused",
      tasks: work.tasks,
      total: work.total,
      config: {
        ...parent.config,
        // Replies from the cache would be the same sample as an earlier run's.
        cache: undefined,
        ...(parent.config.data_sources ? { data_sources: configs } : { data_source: configs[0] }),
      },
      frozen: {
        ...parent.frozen,
        sources,
        models: [...known, ...added],
        simulated: parent.frozen.simulated || added.some(({ simulated }) => simulated),
        stop_early: undefined,
        held_out_by: test.optimizationId,
      },
    };
  });
}

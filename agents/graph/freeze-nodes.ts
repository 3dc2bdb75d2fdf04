import type { LaunchFacts } from "../base/agent-registry";
import { SET_A_SANDBOX } from "../base/sandbox-advice";
import { InputError, throwAt } from "../../core/errors";
import { isRecord, type JsonObject } from "../../core/json";
import { canonicalize } from "./canonicalize";
import type { GraphConfig } from "../../core/graph-config";
import { resolveComponent } from "./resolve-component";

/** Lets each node's component check the launch and read its files in. Gives the canonical graph with what they froze. */
export async function freezeNodes(
  canonical: GraphConfig,
  facts: LaunchFacts,
): Promise<{ config: GraphConfig; files: string[] }> {
  const config = structuredClone(canonical);
  const files = new Set<string>();

  async function freeze(name: string, options: JsonObject): Promise<void> {
    const component = resolveComponent(name, config);
    if (component?.kind !== "registered") return;
    if (component.entry.usesSandbox && !facts.hasSandbox)
      throw new InputError(`the component "${name}" runs only in a sandbox. ${SET_A_SANDBOX}`);
    // Options that take a subgraph's own cannot be parsed until it runs.
    const parsed = component.entry.prepare && component.options.safeParse(options);
    const frozen = parsed?.success ? await component.entry.prepare?.(parsed.data, facts) : undefined;
    Object.assign(options, frozen?.options);
    for (const file of frozen?.files ?? []) files.add(file);
    if (component.nests && typeof options.component === "string" && isRecord(options.config))
      await freeze(options.component, options.config);
  }

  for (const { graph } of [config, ...Object.values(config.subgraphs ?? {})]) {
    for (const node of graph?.nodes ?? []) {
      await freeze(node.component, (node.config ??= {})).catch(throwAt(`Node "${node.id}"`));
    }
  }
  return { config: canonicalize(config), files: [...files] };
}

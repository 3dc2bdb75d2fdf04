import { messageOf } from "@/core/errors";
import { engineHosts, findEngine } from "@/agents/sandbox/docker/find-engine";
import { localOptions, openLocalBackend } from "@/agents/sandbox/local/local-backend";
import { REMOTE } from "@/core/origin";
import { HostPool } from "@/server/runs/host/host-pool";
import { pluginFiles } from "@/server/runs/plugins/plugin-files";
import { openRunEnvironment } from "@/server/runs/rollout/run-environment";
import type { Store } from "@/server/store/store";
import { fault, off, ok, type CheckResult, warning } from "./finding";
import type { HostMethods } from "../../host/methods";

/** A back end's own refusal says what to install. */
function unavailable(type: string, error: unknown): CheckResult {
  const reason = messageOf(error).replace(/^sandbox: /, "");
  return off(`Runs cannot use the ${type} sandbox.`, reason.charAt(0).toUpperCase() + reason.slice(1));
}

export async function checkLocalSandbox(scratch: Store): Promise<CheckResult> {
  const run = openRunEnvironment(scratch, "doctor", REMOTE);
  try {
    const backend = await openLocalBackend(localOptions.parse({}), run);
    const [caveat] = await backend.check().finally(() => backend.close());
    return caveat
      ? warning("A command ran in bubblewrap, without all of its limits.", caveat)
      : ok("A command ran in bubblewrap.");
  } catch (error) {
    return unavailable("local", error);
  } finally {
    await run.close();
  }
}

export function checkDockerSandbox(): Promise<CheckResult> {
  return findEngine(engineHosts()).then(
    ({ host }) => ok(`An engine answers at ${host}.`),
    (error: unknown) => unavailable("docker", error),
  );
}

export async function checkPlugins(home: string, scratch: Store): Promise<CheckResult[]> {
  if (pluginFiles(home, REMOTE).length === 0) return [ok("None in custom/ in ROLLGRAPH_HOME.")];
  // A host migrates the store that it is given, so it gets the scratch one, and the real plugins as its origin's.
  const hosts = new HostPool<HostMethods>({ home: scratch.home });
  const { plugin_files, plugin_faults } = await hosts
    .call({ kind: "local", base_dir: home }, "catalog", null)
    .finally(() => hosts.close());
  const faults = plugin_faults.map(({ file, line, message }) =>
    fault(`${file}${line === undefined ? "" : `:${line}`}: ${message}`, "Correct the file, or move it out of custom/."),
  );
  return plugin_files.length > 0 ? [ok(`Files loaded: ${plugin_files.length}.`), ...faults] : faults;
}

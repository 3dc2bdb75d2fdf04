import { describeCapabilities, isModelServer } from "@/core/connection";
import { messageOf } from "@/core/errors";
import { readConnections } from "@/server/models/connections/saved-connections";
import { listModels, testConnection } from "@/server/models/router/test-connection";
import { listSecrets, readSecret } from "@/server/store/secrets/named-secrets";
import { appliedMigrations, MIGRATIONS_FOLDER, pendingAfter } from "@/server/store/migrate";
import { sqliteFileIn, type Store } from "@/server/store/store";
import { type StoreLocation } from "@/server/system/store-location";
import { storeBytes } from "@/server/store/store-figures";
import { formatBytes } from "../format-bytes";
import { fault, off, ok, type CheckResult, warning } from "./finding";

const KEY_FIX = "Put back secret.key in ROLLGRAPH_HOME or ROLLGRAPH_SECRET_KEY, or enter the key again in Settings.";

/** Without a password, which may stand in the query as well. */
export function describeUrl(text: string): string {
  const url = URL.parse(text);
  return url ? `${url.host}${url.pathname}` : "an address that is not a URL";
}

export function describeStore({ home, databaseUrl }: StoreLocation): string {
  return databaseUrl === undefined ? `SQLite at ${sqliteFileIn(home)}` : `PostgreSQL at ${describeUrl(databaseUrl)}`;
}

export const notCreated = (location: StoreLocation): CheckResult =>
  ok(`${describeStore(location)} holds no store yet. The first start creates it.`);

/** `isCurrent`: this version can read the store as it is. */
export async function checkStore(store: Store, location: StoreLocation): Promise<CheckResult & { isCurrent?: true }> {
  const applied = await appliedMigrations(store);
  if (applied.length === 0) return notCreated(location);
  const pending = pendingAfter(applied, MIGRATIONS_FOLDER);
  const found = `${describeStore(location)}, ${formatBytes(await storeBytes(store))}`;
  if (pending.length === 0) return { ...ok(`${found}, up to date (${applied.at(-1)}).`), isCurrent: true };
  return warning(`${found}. The next start applies ${pending.join(", ")}.`, "Run `rollgraph backup FILE` first.");
}

async function checkModel(store: Store, name: string, found: string): Promise<CheckResult> {
  const { message, models, capabilities } = await testConnection(store, { name });
  if (!capabilities)
    return warning(`${found} failed its test. ${message}`, "Check its address, key and default model in Settings.");
  return ok(
    [`${found} answers. Models listed: ${models.length}.`, message, ...describeCapabilities(capabilities)].join("\n"),
  );
}

export async function checkConnections(store: Store, online: boolean): Promise<CheckResult[]> {
  const verdicts: CheckResult[] = [];
  for (const [name, connection] of await readConnections(store)) {
    const { simulated, source, base_url, provider, model } = connection.view;
    if (simulated) continue;
    try {
      connection.open();
    } catch (error) {
      verdicts.push(
        source === "saved"
          ? fault(`${name}: its stored key cannot be opened.`, KEY_FIX)
          : fault(`${name}: ${messageOf(error)}`, "Correct the variable, or unset it."),
      );
      continue;
    }
    const found = `${name}: ${base_url ?? provider}`;
    if (online && model && isModelServer(provider)) {
      verdicts.push(await checkModel(store, name, found));
      continue;
    }
    const listed = online && base_url !== undefined ? await listModels(store, { name }) : undefined;
    if (!listed) verdicts.push(ok(`${found}, not contacted${online ? "" : " (add --online)"}.`));
    else if (listed.error === null)
      verdicts.push(
        ok(`${found} answers. Models listed: ${listed.models.length}. With no default model, its key was not tested.`),
      );
    else
      verdicts.push(
        warning(
          `${found} gave no list of models. ${listed.error}`,
          "Check its address and key, and test it in Settings.",
        ),
      );
  }
  const none = off(
    "Only the simulated practice model.",
    "Add a connection in Settings, or give base_url in a run config.",
  );
  return verdicts.length > 0 ? verdicts : [none];
}

export async function checkSecrets(store: Store): Promise<CheckResult[]> {
  const verdicts: CheckResult[] = [];
  for (const { name, address } of await listSecrets(store)) {
    await readSecret(store, name, address, name).catch(() =>
      verdicts.push(fault(`The secret ${name} cannot be opened.`, KEY_FIX)),
    );
  }
  return verdicts;
}

import { Redis } from "ioredis";
import { messageOf } from "@/core/errors";
import type { StoreLocation } from "@/server/system/store-location";
import { describeUrl } from "./check-store";
import { fault, off, ok, type CheckResult, warning } from "./finding";

const PATIENCE_MS = 5000;

async function askForInfo(url: string): Promise<string> {
  const redis = new Redis(url, {
    lazyConnect: true,
    retryStrategy: () => null,
    connectTimeout: PATIENCE_MS,
    commandTimeout: PATIENCE_MS,
  });
  // A failed `connect` only says that the connection is closed. The cause comes as an event.
  let cause: unknown;
  redis.on("error", (error) => (cause ??= error));
  try {
    await redis.connect();
    return await redis.info();
  } catch (error) {
    throw cause ?? error;
  } finally {
    redis.disconnect();
  }
}

export async function checkQueue({ databaseUrl }: StoreLocation): Promise<CheckResult> {
  const url = process.env.REDIS_URL;
  if (!url)
    return off(
      "Runs execute in the process that launched them.",
      "To share them among workers, set REDIS_URL and DATABASE_URL.",
    );
  let info: string;
  try {
    info = await askForInfo(url);
  } catch (error) {
    return fault(`Redis at ${describeUrl(url)} cannot be used: ${messageOf(error)}`, "Start it, or correct REDIS_URL.");
  }
  const field = (name: string): string | undefined => new RegExp(`^${name}:(\\S+)`, "m").exec(info)?.[1];
  const found = `Redis ${field("redis_version")} at ${describeUrl(url)}`;
  const policy = field("maxmemory_policy") ?? "noeviction";
  if (policy !== "noeviction")
    return warning(`${found} may evict keys (${policy}).`, "Set its maxmemory-policy to noeviction.");
  if (databaseUrl === undefined) {
    return warning(
      `${found}, but the store is SQLite, which other machines cannot reach.`,
      "Set DATABASE_URL as well.",
    );
  }
  return ok(`${found}.`);
}

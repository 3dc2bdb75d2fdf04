import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { readModels } from "@/scripts/prisma-schema.mjs";
import { DIALECTS, tempDatabase, tempStore } from "@/test/support/store";
import { tempFolder } from "@/test/support/temp-folder";
import { insertRows } from "./database";
import { appliedMigrations, migrate, MIGRATIONS_FOLDER } from "./migrate";
import { readSetting, readSettingsUnder, writeSetting } from "./settings";
import { openStore, sqliteFileIn } from "./store";

function migrationsWith(sql: string) {
  const folder = join(tempFolder(), "migrations");
  cpSync(MIGRATIONS_FOLDER, folder, { recursive: true });
  mkdirSync(join(folder, "9000_later"));
  for (const dialect of ["sqlite", "postgresql"]) writeFileSync(join(folder, "9000_later", `${dialect}.sql`), sql);
  return folder;
}

it("has a migration for the schema as it stands", () => {
  const newest = readdirSync(MIGRATIONS_FOLDER).sort().at(-1)!;
  expect(readFileSync(join(MIGRATIONS_FOLDER, newest, "models.prisma"), "utf8")).toBe(readModels());
});

describe.each(DIALECTS)("the store on %s", (dialect) => {
  it("keeps other writes when a transaction beside them rolls back", async () => {
    const store = await tempStore(dialect);
    const doomed = store.write(async ({ execute }) => {
      await execute("INSERT INTO settings (key, value) VALUES ('n:doomed', '0')");
      await new Promise((resolve) => setImmediate(resolve));
      throw new Error("changed my mind");
    });
    const others = Array.from({ length: 16 }, (_, at) => writeSetting(store, `n:${at}`, at));
    await expect(doomed).rejects.toThrow("changed my mind");
    await Promise.all(others);
    const stored = await readSettingsUnder(store, "n:");
    expect(stored.size).toBe(16);
    expect(stored.has("doomed")).toBe(false);
  });

  it("inserts every row once, whatever their number and sizes", async () => {
    const store = await tempStore(dialect);
    const lengths = fc.array(fc.constantFrom(0, 1, 1, 1, 1, 1, 1, 1, 1, 40_000), { maxLength: 70, size: "max" });
    const property = fc.asyncProperty(lengths, async (each) => {
      const rows = each.map((length, at) => [`n:${100 + at}`, "x".repeat(length)]);
      await store.write(async (transaction) => {
        await transaction.execute("DELETE FROM settings");
        await insertRows(transaction, "settings", ["key", "value"], rows);
      });
      const stored = await store.query<object>("SELECT key, value FROM settings ORDER BY key");
      expect(stored.map((row) => Object.values(row))).toEqual(rows);
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });

  it("makes a nested write part of the transaction around it", async () => {
    const store = await tempStore(dialect);
    const versions = { create: { version: 1, config: "{}", hash: "h", note: "", createdAt: 0 } };
    const add = (id: string, then: () => void) =>
      store.write(async ({ prisma }) => {
        await prisma.agent.create({ data: { id, name: id, draft: "{}", createdAt: 0, updatedAt: 0, versions } });
        then();
      });
    await add("kept", () => {});
    await expect(add("doomed", () => expect.fail("changed my mind"))).rejects.toThrow("changed my mind");
    const agents = await store.prisma.agent.findMany({ include: { versions: true } });
    expect(agents).toMatchObject([{ id: "kept", versions: [{ version: 1 }] }]);
    expect(await store.prisma.agentVersion.count()).toBe(1);
  });

  it.skipIf(!existsSync("/proc/self/fd"))("leaves no descriptor open after a transaction", async () => {
    const store = await tempStore(dialect);
    await writeSetting(store, "warm", 0);
    const before = readdirSync("/proc/self/fd").length;
    for (let at = 0; at < 100; at++) await writeSetting(store, "count", at);
    expect(readdirSync("/proc/self/fd").length - before).toBeLessThan(10);
  });

  it("reads a fraction that follows a whole number, and a count, as plain numbers", async () => {
    const store = await tempStore(dialect);
    const rows = await store.query("SELECT 0 AS n, COUNT(*) AS c FROM runs UNION ALL SELECT 0.5, 7 ORDER BY n");
    expect(rows).toEqual([
      { n: 0, c: 0 },
      { n: 0.5, c: 7 },
    ]);
  });

  it("migrates once when several processes start together", async () => {
    const location = { home: tempFolder(), databaseUrl: dialect === "postgresql" ? await tempDatabase() : undefined };
    const stores = await Promise.all([1, 2, 3].map(() => openStore(location)));
    onTestFinished(async () => void (await Promise.all(stores.map((store) => store.close()))));
    expect(await appliedMigrations(stores[0]!)).toEqual(readdirSync(MIGRATIONS_FOLDER).sort());
  });

  it("backs up before a later migration, and keeps what was stored", async () => {
    const store = await tempStore(dialect);
    await writeSetting(store, "kept", "yes");
    const backUp = vi.fn();
    await migrate(store, backUp, migrationsWith("CREATE TABLE later (id TEXT);\n"));
    expect(backUp).toHaveBeenCalledOnce();
    expect(await store.query("SELECT * FROM later")).toEqual([]);
    expect(await readSetting(store, "kept")).toBe("yes");
  });

  it("applies none of a migration that fails half-way", async () => {
    const store = await tempStore(dialect);
    await expect(
      migrate(store, () => {}, migrationsWith("CREATE TABLE later (id TEXT);\nNOT SQL;\n")),
    ).rejects.toThrow();
    await expect(store.query("SELECT * FROM later")).rejects.toThrow();
    expect(await appliedMigrations(store)).not.toContain("9000_later");
  });

  it("refuses a store from a newer version", async () => {
    const store = await tempStore(dialect);
    await migrate(store, () => {}, migrationsWith("CREATE TABLE later (id TEXT);\n"));
    await expect(migrate(store, () => {})).rejects.toThrow(/newer Rollgraph.*9000_later/);
  });
});

it("leaves the bytes of a newer SQLite store as they were", async () => {
  const home = tempFolder();
  const newer = await openStore({ home });
  await migrate(newer, () => {}, migrationsWith("CREATE TABLE later (id TEXT);\n"));
  await newer.reclaimSpace();
  await newer.close();
  const before = readFileSync(sqliteFileIn(home));
  await expect(openStore({ home })).rejects.toThrow(/newer Rollgraph/);
  expect(readFileSync(sqliteFileIn(home)).equals(before)).toBe(true);
});

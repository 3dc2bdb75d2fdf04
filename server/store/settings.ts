import type { Store } from "./store";

/** The stored value, for its owner to parse, or undefined. */
export async function readSetting(store: Store, key: string): Promise<unknown> {
  const [row] = await store.query<{ value: string }>("SELECT value FROM settings WHERE key = ?", [key]);
  return row && JSON.parse(row.value);
}

export async function writeSetting(store: Store, key: string, setting: unknown): Promise<void> {
  const sql = "INSERT INTO settings (key, value) VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value";
  await store.write(({ execute }) => execute(sql, [key, JSON.stringify(setting)]));
}

/** Stores what `change` makes of the stored value. If another writer gets in between, it starts again from theirs. */
export async function updateSetting<Value>(
  store: Store,
  key: string,
  change: (stored: unknown) => Value,
): Promise<Value> {
  for (;;) {
    const row = await store.prisma.setting.findUnique({ where: { key } });
    const setting = change(row ? JSON.parse(row.value) : undefined);
    const value = JSON.stringify(setting);
    const isWritten = await store.write(async ({ prisma }) =>
      row
        ? (await prisma.setting.updateMany({ where: row, data: { value } })).count > 0
        : (await prisma.setting.upsert({ where: { key }, create: { key, value }, update: { key } })).value === value,
    );
    if (isWritten) return setting;
  }
}

/** The settings whose keys start with `prefix`, by the rest of their key. */
export async function readSettingsUnder(store: Store, prefix: string): Promise<Map<string, unknown>> {
  const rows = await store.query<{ key: string; value: string }>(
    `SELECT key, value FROM settings WHERE substr(key, 1, ${prefix.length}) = ? ORDER BY key`,
    [prefix],
  );
  return new Map(rows.map(({ key, value }) => [key.slice(prefix.length), JSON.parse(value)]));
}

export async function deleteSetting(store: Store, key: string): Promise<void> {
  await store.write(({ execute }) => execute("DELETE FROM settings WHERE key = ?", [key]));
}

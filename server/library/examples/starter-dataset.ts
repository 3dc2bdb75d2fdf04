import { join } from "node:path";
import { z } from "zod";
import { addDataset } from "@/server/datasets/add-dataset";
import { packageRoot } from "@/server/system/package-root";
import { findDataset } from "@/server/store/datasets";
import type { StoredDataset } from "@/core/stored-dataset";
import { readSetting, writeSetting } from "@/server/store/settings";
import type { Store } from "@/server/store/store";

const SETTING = "starter_dataset";
const NAME = "word-problems";

export const STARTER_MAPPING = { input_key: "question", label_key: "answer" };

const adding = new WeakMap<Store, Promise<StoredDataset>>();

async function add(store: Store): Promise<StoredDataset> {
  const path = join(packageRoot, "examples", "datasets", `${NAME}.jsonl`);
  const dataset = await addDataset(store, { path }, { name: NAME, mapping: STARTER_MAPPING });
  await writeSetting(store, SETTING, dataset.id);
  return dataset;
}

const storedId = async (store: Store): Promise<string | undefined> =>
  z.optional(z.string()).parse(await readSetting(store, SETTING));

async function findOrAdd(store: Store): Promise<StoredDataset> {
  const id = await storedId(store);
  return (id === undefined ? undefined : await findDataset(store, id)) ?? add(store);
}

/** The starter dataset, stored now if it is not there. */
export function requireStarterDataset(store: Store): Promise<StoredDataset> {
  // Two tabs that open at once must not store it twice.
  const pending = adding.get(store) ?? findOrAdd(store).finally(() => adding.delete(store));
  adding.set(store, pending);
  return pending;
}

/** The starter dataset, stored on the first call for a store. Once deleted, it stays deleted until an example runs. */
export async function offerStarterDataset(store: Store): Promise<StoredDataset | undefined> {
  const id = await storedId(store);
  return id === undefined ? requireStarterDataset(store) : findDataset(store, id);
}

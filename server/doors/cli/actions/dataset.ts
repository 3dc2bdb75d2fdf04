import { basename, dirname, resolve } from "node:path";
import { counted } from "@/core/counted";
import { asText, type JsonObject } from "@/core/json";
import { parseInput } from "@/core/parse-input";
import { addDataset } from "@/server/datasets/add-dataset";
import {
  type DatasetConfig,
  datasetConfigSchema,
  datasetNameSchema,
  isAddress,
  mappingOf,
  mappingSchema,
} from "@/core/dataset-config";
import { guessMapping } from "@/server/datasets/guess-mapping";
import { downloadShards } from "@/server/datasets/download";
import { readShards, type Shards } from "@/server/datasets/read-rows";
import { warningList } from "@/server/datasets/warnings";
import { readLimits } from "@/server/store/limits";
import { listDatasets } from "@/server/store/datasets";
import type { Store } from "@/server/store/store";
import { type FileFlags, fileToRead, printNotes, withProgress } from "../load-file";
import { type JsonOption, printable, printJson, printTable } from "../output";
import { withServices } from "../with-services";

type SourceFlags = FileFlags & Pick<DatasetConfig, "sha256" | "subset" | "split">;

interface PreviewFlags extends SourceFlags, JsonOption {
  limit: number;
}

interface AddFlags extends SourceFlags, JsonOption {
  name?: string;
  inputKey?: string;
  labelKey?: string;
  toolsKey?: string;
  hiddenKey?: string[];
  choicesKey?: string[];
  labelIs?: string;
  attachmentsKey?: string[];
}

const CELL_CHARS = 48;
const ROWS_FOR_GUESS = 20;

const cell = (text: string): string => (text.length > CELL_CHARS ? `${text.slice(0, CELL_CHARS - 1)}…` : text);
const oneOrAll = (columns?: string[]): string | string[] | undefined => (columns?.length === 1 ? columns[0] : columns);

/** The file itself, or what an address holds, downloaded. */
async function shardsAt(store: Store, path: string, flags: SourceFlags): Promise<Shards> {
  const { sha256, subset, split } = parseInput(datasetConfigSchema, {
    path,
    sha256: flags.sha256,
    subset: flags.subset,
    split: flags.split,
  });
  const file = fileToRead(path, flags);
  if (!isAddress(path)) return { name: basename(path), shards: [file] };
  return downloadShards({ address: path, sha256, subset, split }, file.options, {
    home: store.home,
    limits: await readLimits(store),
    origin: { kind: "local", base_dir: process.cwd() },
    warn: (note) => printNotes([note]),
  });
}

export async function previewFile(path: string, flags: PreviewFlags): Promise<void> {
  const [limits, { shards }] = await withServices(({ store }) =>
    Promise.all([readLimits(store), shardsAt(store, path, flags)]),
  );
  const { warnings, warn } = warningList();
  const [names, first] = [new Set<string>(), [] as JsonObject[]];
  let rows = 0;
  for await (const { data } of readShards(shards, { limits, warn })) {
    if (rows++ < Math.max(flags.limit, ROWS_FOR_GUESS)) first.push(data);
    for (const name of Object.keys(data)) names.add(name);
  }
  const [columns, preview, guess] = [[...names], first.slice(0, flags.limit), guessMapping(first)];
  printNotes(warnings);
  if (flags.json) return printJson({ rows, columns, preview, guess, warnings });
  printTable(
    columns,
    preview.map((row) => columns.map((column) => cell(asText(row[column])))),
  );
  const likely = Object.entries(mappingOf(guess)).map(([setting, column]) => `${setting}: ${asText(column)}`);
  console.log(printable(`\n${counted(rows, "row")}.${likely.length > 0 ? ` Likely ${likely.join(", ")}` : ""}`));
}

export async function addFile(path: string, flags: AddFlags): Promise<void> {
  const name = parseInput(datasetNameSchema.optional(), flags.name, "--name");
  const mapping = mappingOf(
    parseInput(mappingSchema, {
      input_key: flags.inputKey,
      label_key: flags.labelKey,
      tools_key: flags.toolsKey,
      hidden_keys: flags.hiddenKey,
      choices_key: oneOrAll(flags.choicesKey),
      label_is: flags.labelIs,
      attachments_key: oneOrAll(flags.attachmentsKey),
    }),
  );
  const folder = isAddress(path) ? undefined : dirname(resolve(path));
  const dataset = await withServices(async ({ store }) => {
    const shards = await shardsAt(store, path, flags);
    return withProgress((watch) => addDataset(store, shards, { name, mapping, folder, ...watch }));
  });
  printNotes(dataset.warnings);
  if (flags.json) return printJson(dataset);
  console.log(
    printable(
      `Stored ${counted(dataset.rows, "row")} as "${dataset.name}". In a run config: dataset: {id: ${JSON.stringify(dataset.name)}}`,
    ),
  );
}

export async function listStored(flags: JsonOption): Promise<void> {
  const datasets = await withServices(({ store }) => listDatasets(store));
  if (flags.json) return printJson(datasets);
  if (datasets.length === 0) return console.log("No datasets yet. Store one with `rollgraph dataset add FILE`.");
  printTable(
    ["ID", "NAME", "VERSION", "ROWS", "COLUMNS"],
    datasets.map(({ id, name, version, rows, columns }) => [
      id,
      name,
      String(version),
      String(rows),
      cell(columns.join(", ")),
    ]),
  );
}

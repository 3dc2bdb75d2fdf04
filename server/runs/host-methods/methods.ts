import type { Mapping } from "@/core/dataset-config";
import type { AddedDataset, LoadProgress } from "@/server/datasets/add-dataset";
import type { FileToRead } from "@/server/datasets/read-rows";
import type { ConnectionTarget, ConnectionTest } from "@/server/models/router/test-connection";
import type { HostContext } from "../host/host-context";
import { previewLabels } from "../launch/check-labels";
import { freezeCode } from "../launch/draft-run";
import { prepareBatch } from "../launch/prepare-batch";
import { prepareFork } from "../launch/prepare-fork";
import { prepareRescore } from "../launch/prepare-rescore";
import { prepareRun } from "../launch/prepare-run";
import type { tryReward } from "../try-it/try-reward";
import { catalog } from "./catalog";
import { collectionMethods } from "./collections";
import { graphMethods } from "./graphs";
import { listScanners, prepareJobModel, priceCall, scannerRecipe } from "./jobs";
import { applyRule, prepareRecipe } from "./rules";

/** What `server/runs/` calls in a host: `(input, host: HostContext) => result`, all of it JSON. */
export const runHostMethods = {
  catalog,
  ...collectionMethods,
  ...graphMethods,
  previewLabels,
  prepareRun,
  prepareRescore,
  prepareFork,
  prepareBatch,
  prepareJobModel,
  priceCall,
  listScanners,
  scannerRecipe,
  applyRule,
  prepareRecipe,
  freezeCode: (files: string[], host: HostContext): ReturnType<typeof freezeCode> => freezeCode(host, files),
  // It needs the Router, which a launch has no use for.
  tryReward: async (...given: Parameters<typeof tryReward>): ReturnType<typeof tryReward> =>
    (await import("../try-it/try-reward")).tryReward(...given),
  /** The connection's provider may come from a plugin. */
  testConnection: async (target: ConnectionTarget, { store }: HostContext): Promise<ConnectionTest> =>
    (await import("@/server/models/router/test-connection")).testConnection(store, target),
  /** Uploads are parsed here, so that a heavy file never holds up the web server. */
  async addDataset(
    { file, ...rest }: { file: FileToRead; name?: string; mapping?: Mapping },
    host: HostContext<LoadProgress>,
  ): Promise<AddedDataset> {
    const { addDataset } = await import("@/server/datasets/add-dataset");
    return addDataset(host.store, file, { ...rest, onProgress: host.emit, signal: host.signal });
  },
};

export type RunHostMethods = typeof runHostMethods;

import type { LoadProgress } from "@/server/datasets/add-dataset";
import type { FileToRead } from "@/server/datasets/read-rows";
import type { HostContext } from "@/server/runs/host/host-context";
import type { ImportedRun, ImportOptions } from "./import-run";

export const importMethods = {
  async importRun(
    { file, ...rest }: ImportOptions & { file: FileToRead },
    host: HostContext<LoadProgress>,
  ): Promise<ImportedRun> {
    const { importRun } = await import("./import-run");
    return importRun(host.store, file, { ...rest, onProgress: host.emit, signal: host.signal });
  },
};

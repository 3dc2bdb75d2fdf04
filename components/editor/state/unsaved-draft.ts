import { z } from "zod";
import { type GraphConfig, graphConfigSchema } from "@/core/graph-config";
import { stableJson } from "@/core/json";

const unsavedSchema = z.object({ revision: z.number(), config: graphConfigSchema, sent: graphConfigSchema.optional() });
/** What a tab had not saved when it closed. `sent` may or may not have arrived. */
export type UnsavedDraft = z.output<typeof unsavedSchema>;
const prefixOf = (agentId: string): string => `rollgraph:unsaved-draft:${agentId}`;

/** Unsaved work in the browser's storage. Each opening of the editor has a slot of its own, so no tab overwrites another. */
export interface KeptDraft extends UnsavedDraft {
  slot: string;
}

export const newSlot = (agentId: string): string =>
  `${prefixOf(agentId)}:${Date.now()}:${crypto.getRandomValues(new Uint32Array(1)).join()}`;

/** Keeps in the browser what the server does not have yet. Returns false when storage is full or forbidden. */
export function keepUnsaved(agentId: string, slot: string, unsaved: UnsavedDraft | undefined): boolean {
  try {
    if (unsaved) {
      localStorage.setItem(slot, JSON.stringify(unsaved));
      sessionStorage.setItem(prefixOf(agentId), slot);
    } else localStorage.removeItem(slot);
    return true;
  } catch {
    return false;
  }
}

/** What this tab kept comes first, and then what others did, oldest first. */
export function readUnsaved(agentId: string): KeptDraft[] {
  try {
    const own = sessionStorage.getItem(prefixOf(agentId));
    return Array.from({ length: localStorage.length }, (_, at) => localStorage.key(at) ?? "")
      .filter((slot) => `${slot}:`.startsWith(`${prefixOf(agentId)}:`))
      .sort((a, b) => Number(b === own) - Number(a === own) || a.localeCompare(b))
      .flatMap((slot) => {
        const kept = unsavedSchema.safeParse(JSON.parse(localStorage.getItem(slot) ?? "null")).data;
        return kept ? [{ ...kept, slot }] : [];
      });
  } catch {
    return [];
  }
}

/** Where editing goes on from. Kept work that the server has since moved past keeps its old revision, and so conflicts. */
export function resumeFrom(
  server: { draft: GraphConfig; revision: number },
  kept: UnsavedDraft | undefined,
): { config: GraphConfig; revision: number; isSaved: boolean } {
  const draft = stableJson(server.draft);
  if (!kept || stableJson(kept.config) === draft)
    return { config: server.draft, revision: server.revision, isSaved: true };
  const arrived = stableJson(kept.sent) === draft;
  return { config: kept.config, revision: arrived ? server.revision : kept.revision, isSaved: false };
}

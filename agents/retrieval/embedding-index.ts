import { inPages } from "../../core/lists";
import type { Chunk } from "../documents/chunk-documents";
import type { Passage } from "../documents/keyword-index";

export type Embed = (texts: readonly string[], signal?: AbortSignal) => Promise<number[][]>;
export type EmbeddingSearch = (query: string, limit: number, signal?: AbortSignal) => Promise<Passage[]>;

const BATCH = 32;
/** The usual constant of reciprocal rank fusion. */
const RANK_OFFSET = 60;

function toUnit(vector: readonly number[]): Float32Array {
  const length = Math.sqrt(vector.reduce((sum, value) => sum + value * value, 0)) || 1;
  return Float32Array.from(vector, (value) => value / length);
}

function dot(a: Float32Array, b: Float32Array): number {
  if (a.length !== b.length)
    throw new Error(`The embedding model returned vectors of ${a.length} and ${b.length} numbers.`);
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] ?? 0) * (b[at] ?? 0);
  return sum;
}

/** Embeds every chunk, and returns a search by cosine similarity. */
export async function buildEmbeddingIndex(chunks: readonly Chunk[], embed: Embed): Promise<EmbeddingSearch> {
  const vectors: Float32Array[] = [];
  for (const batch of inPages(chunks, BATCH)) {
    const texts = batch.map(({ document, text }) => `${document.title}\n${text}`);
    vectors.push(...(await embed(texts)).map(toUnit));
  }
  return async (query, limit, signal) => {
    const [asked = []] = await embed([query], signal);
    const unit = toUnit(asked);
    return vectors
      .map((vector, at) => ({ at, score: dot(vector, unit) }))
      .sort((a, b) => b.score - a.score)
      .slice(0, limit)
      .flatMap(({ at, score }) => (chunks[at] ? [{ ...chunks[at], score }] : []));
  };
}

/** Merges rankings by rank, since BM25 scores and cosines are not on one scale. */
export function fuseRankings(rankings: readonly Passage[][], limit: number): Passage[] {
  const fused = new Map<string, Passage>();
  for (const ranking of rankings) {
    for (const [rank, passage] of ranking.entries()) {
      const key = `${passage.position}:${passage.document.id}`;
      fused.set(key, { ...passage, score: (fused.get(key)?.score ?? 0) + 1 / (RANK_OFFSET + rank + 1) });
    }
  }
  return [...fused.values()].sort((a, b) => b.score - a.score).slice(0, limit);
}

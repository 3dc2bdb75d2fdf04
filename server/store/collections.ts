import type { CollectionDocument } from "@/agents/base/run-environment";
import { storable } from "./database";
import type { Document } from "./generated/sqlite/client";
import type { Store } from "./store";

export interface CollectionSummary {
  name: string;
  documents: number;
  characters: number;
  updated_at: number;
}

export type DocumentSummary = Pick<Document, "name" | "title" | "characters"> & { updated_at: number };

export async function listCollections({ prisma }: Store): Promise<CollectionSummary[]> {
  const figures = { _count: true, _sum: { characters: true }, _max: { updatedAt: true } } as const;
  const groups = await prisma.document.groupBy({ by: "collection", orderBy: { collection: "asc" }, ...figures });
  return groups.map(({ collection: name, _count: documents, _sum, _max }) => ({
    name,
    documents,
    characters: _sum.characters ?? 0,
    updated_at: _max.updatedAt ?? 0,
  }));
}

export async function listDocuments({ prisma }: Store, collection: string): Promise<DocumentSummary[]> {
  const where = { collection: storable(collection) };
  const rows = await prisma.document.findMany({
    where,
    omit: { collection: true, text: true },
    orderBy: { name: "asc" },
  });
  return rows.map(({ updatedAt, ...document }) => ({ ...document, updated_at: updatedAt }));
}

export async function readDocuments(store: Store, collection: string): Promise<CollectionDocument[]> {
  const sql = "SELECT name AS id, title, text FROM documents WHERE collection = ?";
  // Sorted here, since the databases collate differently and order breaks ties in a search.
  return (await store.query<CollectionDocument>(sql, [storable(collection)])).sort((a, b) => (a.id < b.id ? -1 : 1));
}

/** Adds a document, or replaces the one of that name. */
export async function saveDocument(
  store: Store,
  collection: string,
  { id, title, text }: CollectionDocument,
): Promise<DocumentSummary> {
  const key = { collection: storable(collection), name: storable(id) };
  const fields = { title: storable(title), text: storable(text), characters: text.length, updatedAt: Date.now() };
  await store.write(({ prisma }) =>
    prisma.document.upsert({
      where: { collection_name: key },
      create: { ...key, ...fields },
      update: fields,
      select: { name: true },
    }),
  );
  return { name: key.name, title: fields.title, characters: fields.characters, updated_at: fields.updatedAt };
}

/** Deletes one document, or with no name the whole collection. Returns how many were deleted. */
export async function deleteDocuments(store: Store, collection: string, name?: string): Promise<number> {
  const where = { collection: storable(collection), ...(name !== undefined && { name: storable(name) }) };
  return (await store.write(({ prisma }) => prisma.document.deleteMany({ where }))).count;
}

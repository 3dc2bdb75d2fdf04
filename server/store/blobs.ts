import { createHash } from "node:crypto";
import { blobReference } from "@/core/blob-reference";
import { NotFoundError } from "@/core/errors";
import { inPages } from "@/core/lists";
import { insertRows, placeholders, type Reader, type Transaction } from "./database";
import type { Blob } from "./generated/sqlite/client";
import type { Store } from "./store";

// Images, files and audio are taken out of JSON as it is written, and put back as it is read. Both work on the JSON's
// text, so that JSON with none costs one scan and no query.

/** A data URL or bare base64, under a key that some provider's message parts keep it in. */
const INLINE_DATA =
  /("(?:url|image_url|file_data|data)":)"(data:([\w.+/-]*);(?:[\w=.-]+;){0,4}base64,)?([A-Za-z\d+/=]*)"/g;
/** It opens with `\/`, an escape that JSON.stringify never writes, so no user's or model's text can pass for one. */
const STORED_REFERENCE = /"\\\/blobs\/([\da-f]{64})#([^"]*)"/g;
/** In base64 characters. Anything shorter is hardly larger than its reference and its two rows. */
const SHORTEST_BLOB = 1024;
const HASHES_AT_ONCE = 100;

/** How a reader wants blobs. Only a page, which fetches each by its hash, can do with references. */
export type BlobForm = "inline" | "references";

export type StoredBlob = Pick<Blob, "mediaType"> & { bytes: Uint8Array };

function inGroups(hashes: Iterable<string>): string[][] {
  // Sorted, so that two PostgreSQL transactions that add the same blobs wait for each other and do not deadlock.
  return [...inPages([...new Set(hashes)].sort(), HASHES_AT_ONCE)];
}

/** Collects the blobs of rows that are about to be written. Save it in the transaction that writes them. */
export class BlobWriter {
  private readonly blobs = new Map<string, StoredBlob>();

  /** The JSON with a reference in place of each piece of inline data. */
  extract(json: string): string {
    return json.replace(INLINE_DATA, (whole, key: string, head = "", mediaType = "", base64: string) => {
      if (base64.length < SHORTEST_BLOB) return whole;
      const bytes = Buffer.from(base64, "base64");
      // Unpadded or damaged base64 would not come back as it was given, so it stays inline.
      if (bytes.toString("base64") !== base64) return whole;
      const hash = createHash("sha256").update(bytes).digest("hex");
      this.blobs.set(hash, { bytes, mediaType: String(mediaType).toLowerCase() || "application/octet-stream" });
      return `${key}"\\${blobReference(hash, String(head))}"`;
    });
  }

  add(blob: StoredBlob): void {
    this.blobs.set(createHash("sha256").update(blob.bytes).digest("hex"), blob);
  }

  /** The blobs are kept until their owner, a run or a dataset, releases them. */
  async save(transaction: Transaction, owner: string): Promise<void> {
    for (const hashes of inGroups(this.blobs.keys())) {
      const used = await transaction.prisma.blobUse.findMany({ where: { owner, hash: { in: hashes } } });
      for (const hash of hashes) {
        const blob = this.blobs.get(hash);
        if (!blob || used.some((use) => use.hash === hash)) continue;
        const row = [hash, blob.mediaType, blob.bytes.length, Date.now(), blob.bytes];
        const columns = ["hash", "media_type", "size", "created_at", "bytes"];
        await insertRows(transaction, "blobs", columns, [row], "ON CONFLICT DO NOTHING");
        await insertRows(transaction, "blob_uses", ["hash", "owner"], [[hash, owner]], "ON CONFLICT DO NOTHING");
      }
    }
  }
}

/** Gives a parser for these stored texts, having read the blobs that they refer to if those are wanted inline. */
export async function jsonParser(
  reader: Reader,
  texts: readonly string[],
  form: BlobForm,
): Promise<(json: string) => unknown> {
  if (form === "references" || !texts.some((json) => json.includes('"\\/blobs/'))) return JSON.parse;
  const wanted = texts.flatMap((json) => Array.from(json.matchAll(STORED_REFERENCE), ([, hash = ""]) => hash));
  if (wanted.length === 0) return JSON.parse;
  const data = new Map<string, string>();
  for (const hashes of inGroups(wanted)) {
    for (const { hash, bytes } of await reader.prisma.blob.findMany({ where: { hash: { in: hashes } } }))
      data.set(hash, Buffer.from(bytes).toString("base64"));
  }
  return (json) =>
    JSON.parse(
      json.replace(STORED_REFERENCE, (_whole, hash: string, head: string) => {
        const base64 = data.get(hash);
        if (base64 === undefined) throw new Error(`The store has lost the attachment ${hash}.`);
        return `"${head}${base64}"`;
      }),
    );
}

export function saveBlob(store: Store, owner: string, bytes: Uint8Array, mediaType: string): Promise<void> {
  const writer = new BlobWriter();
  writer.add({ bytes, mediaType });
  return store.write((transaction) => writer.save(transaction, owner));
}

/** For rows that name blobs by their hashes alone. One that this store does not have is passed over. */
export async function keepBlobs({ execute }: Transaction, owner: string, wanted: Iterable<string>): Promise<void> {
  for (const hashes of inGroups(wanted)) {
    await execute(
      `INSERT INTO blob_uses (hash, owner) SELECT hash, ? FROM blobs WHERE hash IN (${placeholders(hashes.length)})
       ON CONFLICT DO NOTHING`,
      [owner, ...hashes],
    );
  }
}

export async function readBlob(store: Store, hash: string): Promise<StoredBlob> {
  const blob = await store.prisma.blob.findUnique({ where: { hash } });
  if (!blob) throw new NotFoundError(`No attachment has the hash "${hash}".`);
  return blob;
}

/** For rows that are copied as they are stored. Call it before copying them. */
export async function shareBlobs(transaction: Transaction, fromOwner: string, toOwner: string): Promise<void> {
  await transaction.execute(
    "INSERT INTO blob_uses (hash, owner) SELECT hash, ? FROM blob_uses WHERE owner = ? ON CONFLICT DO NOTHING",
    [toOwner, fromOwner],
  );
}

/** Deletes the owner's uses, and each blob that it was the last to use. Call it once the owner's rows are gone. */
export async function releaseBlobs(store: Store, owner: string): Promise<void> {
  const uses = await store.prisma.blobUse.findMany({ where: { owner } });
  for (const hashes of inGroups(uses.map(({ hash }) => hash))) {
    await store.write(async ({ prisma, dialect, execute }) => {
      // Waits for writers that found one of these blobs present and have yet to commit their use of it.
      if (dialect === "postgresql") await execute("LOCK TABLE blobs, blob_uses IN SHARE ROW EXCLUSIVE MODE");
      await prisma.blobUse.deleteMany({ where: { owner, hash: { in: hashes } } });
      const kept = await prisma.blobUse.groupBy({ by: ["hash"], where: { hash: { in: hashes } } });
      await prisma.blob.deleteMany({ where: { hash: { in: hashes, notIn: kept.map(({ hash }) => hash) } } });
    });
  }
}

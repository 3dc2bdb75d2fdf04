import { z } from "zod";
import { parseInput } from "@/core/parse-input";
import { checkDocumentSize } from "@/agents/documents/document-limits";
import { collectionNameSchema, documentNameSchema } from "@/server/datasets/collections/collection-names";
import { readBody } from "@/server/system/read-body";
import type { Route } from "../base/route";

const querySchema = z.object({ collection: collectionNameSchema, name: documentNameSchema });

export const collectionRoutes: Route[] = [
  {
    method: "POST",
    path: "/api/collections/upload",
    role: "member",
    async handle({ request, query, services }) {
      const target = parseInput(querySchema, query);
      const base64 = (await readBody(request, (bytes) => checkDocumentSize(target.name, bytes))).toString("base64");
      return services.hosts.call(services.caller.origin, "addDocument", { ...target, base64 });
    },
  },
];

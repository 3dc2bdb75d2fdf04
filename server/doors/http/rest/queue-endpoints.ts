import {
  askerSchema,
  itemQuerySchema,
  itemReplySchema,
  newQueueSchema,
  queueEditSchema,
  queueListQuerySchema,
  queueListSchema,
  queueSchema,
  queueVerdictSchema,
  resultsQuerySchema,
  resultsReplySchema,
} from "@/core/queues";
import { createQueue, editQueue } from "@/server/results/queues/edit-queues";
import { queueResults } from "@/server/results/queues/queue-results";
import { getQueue, listQueues } from "@/server/results/queues/queue-state";
import { giveVerdict, readItem } from "@/server/results/queues/review-items";
import { removeQueue } from "@/server/store/queues";
import { CHANGES, DELETES, type Endpoint, endpoint, rawEndpoint, READS } from "./endpoint";

const change = { ...CHANGES, conflicts: true, reply: queueSchema } as const;

export const queueEndpoints: Endpoint[] = [
  endpoint(
    {
      ...change,
      id: "createQueue",
      path: "/queues",
      summary: "Make a review queue of a sample, a filter, or two runs side by side",
      body: newQueueSchema,
      status: 201,
      idempotent: true,
      location: ({ id }) => `/queues/${id}`,
    },
    ({ services, body }) => createQueue(services, body),
  ),
  endpoint(
    {
      ...READS,
      id: "listQueues",
      path: "/queues",
      summary: "List review queues, newest first",
      query: queueListQuerySchema,
      reply: queueListSchema,
    },
    ({ services, query }) => listQueues(services, query),
  ),
  endpoint(
    { ...READS, id: "getQueue", path: "/queues/:id", summary: "Read a queue", query: askerSchema, reply: queueSchema },
    ({ services, id, query }) => getQueue(services, id, query.reviewer),
  ),
  endpoint(
    { ...change, id: "editQueue", path: "/queues/:id", summary: "Change or close a queue", body: queueEditSchema },
    ({ services, id, body }) => editQueue(services, id, body),
  ),
  endpoint(
    {
      ...READS,
      id: "getQueueItem",
      path: "/queues/:id/item",
      summary: "Read my next item, or the one with this number",
      query: itemQuerySchema,
      reply: itemReplySchema,
    },
    ({ services, id, query }) => readItem(services, id, query),
  ),
  endpoint(
    {
      ...change,
      id: "giveQueueVerdict",
      path: "/queues/:id/verdicts",
      role: "reviewer",
      summary: "Give a verdict or a note on an item",
      body: queueVerdictSchema,
    },
    ({ services, id, body }) => giveVerdict(services, id, body),
  ),
  endpoint(
    {
      ...READS,
      id: "getQueueResults",
      path: "/queues/:id/results",
      summary: "Read the reviewers' agreement, where they differ, and which run they prefer",
      query: resultsQuerySchema,
      reply: resultsReplySchema,
    },
    ({ services, id, query }) => queueResults(services, id, query),
  ),
  rawEndpoint(
    {
      ...DELETES,
      id: "deleteQueue",
      path: "/queues/:id",
      summary: "Delete a queue",
    },
    ({ services, id }) => removeQueue(services, id),
  ),
];

import { z } from "zod";
import { labelSchema } from "./accounts";
import { strictObject } from "./parse-input";
import { time, total } from "./summary";

export const WEBHOOK_EVENTS = ["run.ended", "trajectory.waiting"] as const;
export type WebhookEventType = (typeof WEBHOOK_EVENTS)[number];

export const webhookEventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("run.ended"), run_id: z.string(), status: z.enum(["finished", "cancelled"]) }),
  z.object({ type: z.literal("trajectory.waiting"), run_id: z.string(), trajectory_id: z.string() }),
  z.object({ type: z.literal("test") }),
]);
export type WebhookEvent = z.output<typeof webhookEventSchema>;

function isAddress(text: string): boolean {
  const url = URL.parse(text);
  return url !== null && /^https?:$/.test(url.protocol) && url.username + url.password === "";
}

export const newWebhookSchema = strictObject({
  name: labelSchema,
  url: z
    .string()
    .trim()
    .max(2000)
    .refine(isAddress, "must start with https:// or http://, and hold no user name or password")
    .describe("It is stored encrypted, and never shown again."),
  events: z
    .array(z.enum(WEBHOOK_EVENTS))
    .min(1, "choose at least one")
    .default([...WEBHOOK_EVENTS]),
});
export type NewWebhook = z.output<typeof newWebhookSchema>;

export const addedWebhookSchema = z.object({
  id: z.string(),
  name: z.string(),
  secret: z.string().describe("It signs each request. Shown only this once."),
});
export type AddedWebhook = z.output<typeof addedWebhookSchema>;

export const webhookSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    origin: z.string(),
    events: z.array(z.enum(WEBHOOK_EVENTS)),
    delivered: total.describe("In the last week, as is `given_up`."),
    pending: total,
    given_up: total,
    fault: z.string().nullable().describe("Why the newest event that has not arrived did not."),
    created_at: time,
  })
  .meta({ id: "Webhook" });
export type Webhook = z.output<typeof webhookSchema>;

export const webhookTestSchema = z.object({ delivered: z.boolean(), fault: z.string().nullable() });
export type WebhookTest = z.output<typeof webhookTestSchema>;

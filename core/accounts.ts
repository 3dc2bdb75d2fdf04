import { z } from "zod";
import { ROLES, SCOPES } from "./caller";
import { strictObject } from "./parse-input";
import { time, total } from "./summary";

export const SHORTEST_PASSWORD = 10;
export const INVITATION_DAYS = 7;

export const userNameSchema = z
  .string()
  .trim()
  .toLowerCase()
  .normalize()
  .max(100)
  .regex(/^[\p{L}\p{N}][\p{L}\p{M}\p{N} .@_+'-]*$/u, "use letters, digits, spaces and . @ _ + ' -");

export const passwordSchema = z
  .string()
  .min(SHORTEST_PASSWORD, `must have at least ${SHORTEST_PASSWORD} characters`)
  .max(200, "must have at most 200 characters");

const role = z.enum(ROLES);
const secret = z.string().describe("Shown only this once.");

export const userRoleSchema = strictObject({ name: userNameSchema, role });
export const newUserSchema = strictObject({ name: userNameSchema, role, password: passwordSchema.optional() });
export type NewUser = z.output<typeof newUserSchema>;
export const addedUserSchema = z.object({ name: z.string(), role, token: secret });

export const userSchema = z
  .object({
    name: z.string(),
    role,
    signs_in_with: z.array(z.enum(["password", "oidc", "key"])),
    invited_until: time.nullable(),
    created_at: time,
  })
  .meta({ id: "User" });
export type User = z.output<typeof userSchema>;

export const invitationRequestSchema = strictObject({
  name: userNameSchema,
  role: role.optional().describe("For a new user. Without it, the link lets an existing one choose a new password."),
});
export const invitationSchema = z.object({ name: z.string(), role, url: secret, expires_at: time });
export type Invitation = z.output<typeof invitationSchema>;

/** What a key or a webhook is called. */
export const labelSchema = z
  .string()
  .trim()
  .min(1, "say what it is for")
  .max(100)
  .regex(/^\P{C}*$/u, "use plain text");

export const keyRequestSchema = strictObject({
  user: userNameSchema,
  label: labelSchema,
  scope: z.enum(SCOPES).optional().describe("Narrows it to calling served agents, or to sending traces."),
});
export const keySchema = z
  .object({ id: z.string(), user: z.string(), label: z.string(), scope: z.enum(SCOPES).nullable(), created_at: time })
  .meta({ id: "ApiKey" });
export type ApiKey = z.output<typeof keySchema>;
export const madeKeySchema = keySchema.extend({ token: secret });

export const selfSchema = z.object({
  name: z.string().describe("Empty without an account."),
  role,
  signed_in: z.boolean().describe("False on a server that asks nobody to sign in."),
});
export type Self = z.output<typeof selfSchema>;
/** The server tells the pages who asked for them in this request header, as URL-encoded JSON. */
export const SELF_HEADER = "x-rollgraph-self";

export const auditQuerySchema = strictObject({
  limit: z.number().int().min(1).max(1000).default(50),
  offset: z.number().int().nonnegative().default(0),
});
export const auditPageSchema = z.object({
  items: z.array(z.object({ id: z.string(), actor: z.string(), action: z.string(), subject: z.string(), at: time })),
  total,
});
export type AuditPage = z.output<typeof auditPageSchema>;

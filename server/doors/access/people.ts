import type { z } from "zod";
import {
  type addedUserSchema,
  type ApiKey,
  type Invitation,
  INVITATION_DAYS,
  type invitationRequestSchema,
  type keyRequestSchema,
  type madeKeySchema,
  type NewUser,
  type User,
} from "@/core/accounts";
import { hasRole, type Role, SCOPE_WORDS } from "@/core/caller";
import { ConflictError, InputError, NotFoundError } from "@/core/errors";
import { suggestion } from "@/core/suggest";
import {
  AccountReader,
  type AccountWriter,
  changeAccounts,
  hasAccounts,
  type ListedUser,
} from "@/server/store/accounts";
import type { Actor, Asked } from "@/server/store/audit";
import type { Store } from "@/server/store/store";
import { serverToken } from "./authentication";
import { hashPassword, issue } from "./credentials";

export const INVITATION_PATH = "/sign-in/invitation";

function toUser({ name, role, passwordHash, identity, keys, invitedUntil, createdAt }: ListedUser): User {
  const ways = { password: passwordHash !== null, oidc: identity !== null, key: keys > 0 };
  const signs_in_with = (["password", "oidc", "key"] as const).filter((way) => ways[way]);
  return { name, role, signs_in_with, invited_until: invitedUntil, created_at: createdAt };
}

export async function listUsers(store: Store): Promise<User[]> {
  return (await new AccountReader(store).users()).map(toUser);
}

async function getUser(accounts: AccountReader, name: string): Promise<User> {
  const users = await accounts.users();
  const user = users.find((each) => each.name === name);
  if (user) return toUser(user);
  const names = users.map((each) => each.name);
  throw new NotFoundError(`No user is named "${name}". ${suggestion(name, names)}`);
}

/** The first account ends the open door that the person in the browser came in by. */
async function requireWayBackIn({ store, caller }: Asked, isWayIn: boolean): Promise<void> {
  if (isWayIn || caller.origin.kind === "local" || serverToken() !== undefined || (await hasAccounts(store))) return;
  throw new InputError("The first account turns on sign-in, so add an admin's for yourself first.");
}

async function createUser(accounts: AccountWriter, by: Actor, name: string, role: Role, hash?: string): Promise<void> {
  if (await accounts.user("name", name)) throw new ConflictError(`name: "${name}" already has an account.`);
  await accounts.addUser(name, role, hash);
  await accounts.log(by, "added the user", `${name}, as ${role}`);
}

async function createKey(
  accounts: AccountWriter,
  by: Actor,
  { user, label, scope }: z.output<typeof keyRequestSchema>,
): Promise<z.output<typeof madeKeySchema>> {
  const { role } = await getUser(accounts, user);
  if (scope && !hasRole(role, "member"))
    throw new InputError(`user: ${user} is a ${role}, and it takes a member to ${SCOPE_WORDS[scope]}.`);
  if ((await accounts.keys()).some((key) => key.user === user && key.label === label))
    throw new ConflictError(`label: ${user} already has a key called "${label}".`);
  const { id, secret } = await issue(accounts, { kind: "key", user, label, scope });
  await accounts.log(by, "made the key", `"${label}" of ${user}${scope ? `, only to ${SCOPE_WORDS[scope]}` : ""}`);
  return { id, user, label, scope: scope ?? null, created_at: Date.now(), token: secret };
}

async function register<Result>(
  asked: Asked,
  { name, role, password }: NewUser,
  then: (accounts: AccountWriter) => Promise<Result>,
): Promise<Result> {
  await requireWayBackIn(asked, role === "admin");
  const hash = password === undefined ? undefined : await hashPassword(password);
  return changeAccounts(asked.store, async (accounts) => {
    await createUser(accounts, asked.caller, name, role, hash);
    return then(accounts);
  });
}

/** Adds a user, with a key that does all that their role may. */
export function addUser(asked: Asked, user: NewUser): Promise<z.output<typeof addedUserSchema>> {
  return register(asked, user, async (accounts) => {
    const { token } = await createKey(accounts, asked.caller, { user: user.name, label: "first key" });
    return { name: user.name, role: user.role, token };
  });
}

/** Adds an admin who has a password and no key. */
export function addAdmin(asked: Asked, user: { name: string; password: string }): Promise<User> {
  return register(asked, { ...user, role: "admin" }, (accounts) => getUser(accounts, user.name));
}

/** A link that works once, and replaces any earlier one. Without a public address, its URL is only a path. */
export async function invite(
  asked: Asked,
  { name, role }: z.output<typeof invitationRequestSchema>,
): Promise<Invitation> {
  await requireWayBackIn(asked, false);
  return changeAccounts(asked.store, async (accounts) => {
    if (role) await createUser(accounts, asked.caller, name, role);
    const user = await getUser(accounts, name);
    const expiresAt = Date.now() + INVITATION_DAYS * 24 * 3600_000;
    await accounts.removeCredentials(name, "invitation");
    const { secret } = await issue(accounts, { kind: "invitation", user: name, expiresAt });
    await accounts.log(asked.caller, "made an invitation for", name);
    const base = URL.parse(process.env.ROLLGRAPH_PUBLIC_URL ?? "")?.origin ?? "";
    return { name, role: user.role, url: `${base}${INVITATION_PATH}?code=${secret}`, expires_at: expiresAt };
  });
}

/** An admin who has only been invited may never come, and so does not count. */
async function requireOtherAdmin(accounts: AccountReader, name: string): Promise<void> {
  const users = (await accounts.users()).map(toUser);
  const admins = users.filter(({ role, signs_in_with }) => role === "admin" && signs_in_with.length > 0);
  if (admins.length === 1 && admins[0]?.name === name)
    throw new ConflictError(`${name} is the last admin who can sign in. Make someone else an admin first.`);
}

export function setRole({ store, caller }: Asked, { name, role }: Pick<User, "name" | "role">): Promise<User> {
  return changeAccounts(store, async (accounts) => {
    const user = await getUser(accounts, name);
    if (user.role === role) return user;
    await requireOtherAdmin(accounts, name);
    await accounts.setUser(name, "role", role);
    await accounts.log(caller, "changed the role of", `${name}, from ${user.role} to ${role}`);
    return { ...user, role };
  });
}

/** Ends their sessions, keys and invitation. What they made stays, under their name. */
export function removeUser({ store, caller }: Asked, name: string): Promise<void> {
  return changeAccounts(store, async (accounts) => {
    await getUser(accounts, name);
    await requireOtherAdmin(accounts, name);
    await accounts.removeUser(name);
    await accounts.log(caller, "removed the user", name);
  });
}

export function listKeys(store: Store): Promise<ApiKey[]> {
  return new AccountReader(store).keys();
}

export function addKey(
  { store, caller }: Asked,
  request: z.output<typeof keyRequestSchema>,
): Promise<z.output<typeof madeKeySchema>> {
  return changeAccounts(store, (accounts) => createKey(accounts, caller, request));
}

export function revokeKey({ store, caller }: Asked, id: string): Promise<void> {
  return changeAccounts(store, async (accounts) => {
    const key = (await accounts.keys()).find((each) => each.id === id);
    if (!key) throw new NotFoundError(`No key has the id "${id}". It may have been revoked already.`);
    await accounts.removeCredential(id);
    await accounts.log(caller, "revoked the key", `"${key.label}" of ${key.user}`);
  });
}

export type JsonValue = string | number | boolean | null | JsonValue[] | JsonObject;
export interface JsonObject {
  [key: string]: JsonValue;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Not an instance of a class. */
export const isPlainRecord = (value: unknown): value is Record<string, unknown> =>
  isRecord(value) && [Object.prototype, null].includes(Object.getPrototypeOf(value) as object | null);

/** The value that JSON text stands for, or undefined if it is not JSON. */
export function parseJson(text: string): JsonValue | undefined {
  try {
    return JSON.parse(text) as JsonValue;
  } catch {
    return undefined;
  }
}

/** Text that is not JSON stays text. */
export function parseJsonOrKeep(text: string): JsonValue {
  const value = parseJson(text);
  return value === undefined ? text : value;
}

/** JSON with sorted keys, so that equal values give equal text. */
export function stableJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, (_key: string, each: unknown) => (isRecord(each) ? withSortedKeys(each) : each), indent);
}

function withSortedKeys(record: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** A copy for code that may change it. Strings are shared, so a long text costs nothing. */
export function deepCopy<Value>(value: Value): Value {
  if (Array.isArray(value)) return value.map(deepCopy) as Value;
  if (!isRecord(value)) return value;
  const copy: Record<string, unknown> = { ...value };
  for (const key of Object.keys(copy)) if (typeof copy[key] === "object") copy[key] = deepCopy(copy[key]);
  return copy as Value;
}

const NO_FIELDS = {};

/** For the code that every request runs. On Node 20, a literal that opens with `...base` takes ten times as long. */
export function withFields<Base extends object, Added extends object>(base: Base, added: Added): Base & Added {
  return { ...NO_FIELDS, ...base, ...added };
}

/** Follows keys through own properties only, so that `constructor` is a name like any other. */
export function valueAt(root: unknown, keys: readonly string[]): unknown {
  let value = root;
  for (const key of keys) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as Record<string, unknown>)[key];
  }
  return value;
}

/** A value as prompt text: a string as it is, nothing as "", anything else as JSON. */
export function asText(value: unknown): string {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

export function isDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth === 0 || Object.values(value).some((each) => isDeeperThan(each, depth - 1));
}

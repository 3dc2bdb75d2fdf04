import { isPlainRecord, isRecord, type JsonObject, type JsonValue } from "../../core/json";

export type KeyPath = (string | number)[];

/** A schema is sent as it is, and a model block may hold secrets, which a task's text must never choose. */
function isLiteral(key: string, value: unknown): boolean {
  return key === "output_schema" || (key === "model" && isRecord(value));
}

/** Every string in a node's options is a template. Returns the options with each one changed. */
export function mapTemplates<Value>(
  value: Value,
  change: (template: string, path: KeyPath) => unknown,
  path: KeyPath = [],
): Value {
  if (typeof value === "string") return (value.includes("{{") ? change(value, path) : value) as Value;
  if (Array.isArray(value)) return value.map((each: unknown, at) => mapTemplates(each, change, [...path, at])) as Value;
  if (!isPlainRecord(value)) return value;
  const isOptions = path.every((key) => key === "config");
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [
      key,
      isOptions && isLiteral(key, each) ? each : mapTemplates(each, change, [...path, key]),
    ]),
  ) as Value;
}

const LONE_OPTION = /^\{\{\s*options\.([^{}]*?)\s*\}\}$/;

/** The subgraph option that a value is, when it is nothing but `{{options.name}}`. */
export function loneOption(value: unknown): string | undefined {
  return typeof value === "string" ? LONE_OPTION.exec(value)?.[1] : undefined;
}

/** Puts in a subgraph's number and boolean options with their types. Text is left for the one pass over templates. */
export function bindOptions<Value extends JsonValue>(config: Value, options: JsonObject): Value {
  return mapTemplates(config, (template) => {
    const name = loneOption(template);
    const value = name !== undefined && Object.hasOwn(options, name) ? options[name] : undefined;
    return typeof value === "number" || typeof value === "boolean" ? value : template;
  });
}

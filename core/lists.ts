export const sumOf = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0);

/** How often each value occurs, in the order of first sight. */
export function countsOf<Value>(values: Iterable<Value>): Map<Value, number> {
  const counts = new Map<Value, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/** The items under their keys, both in the order of first sight. Node 20 has no `Map.groupBy`. */
export function groupedBy<Item, Key, Value = Item>(
  items: Iterable<Item>,
  keyOf: (item: Item) => Key,
  valueOf = (item: Item): Value => item as unknown as Value,
): Map<Key, Value[]> {
  const groups = new Map<Key, Value[]>();
  for (const item of items) {
    const [key, value] = [keyOf(item), valueOf(item)];
    if (!groups.get(key)?.push(value)) groups.set(key, [value]);
  }
  return groups;
}

/** The items in their order, at most `size` at a time. */
export function* inPages<Item>(items: ArrayLike<Item>, size: number): Generator<Item[]> {
  for (let at = 0; at < items.length; at += size) yield Array.prototype.slice.call(items, at, at + size) as Item[];
}

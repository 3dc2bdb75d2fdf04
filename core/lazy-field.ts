type Adder<Key extends string> = <Base extends object, Value>(
  base: Base,
  read: () => Value,
) => Base & Readonly<Record<Key, Value>>;

/**
 * Makes a function that gives an object a field which is worked out when it is read. V8 keeps an object literal's own
 * getter among its oldest objects, and with it all that the getter can reach, so one for each request fills the heap.
 */
export function lazyField<Key extends string>(key: Key): Adder<Key> {
  const READ = Symbol(key);
  const field = {
    enumerable: true,
    configurable: true,
    get(this: { [READ](): unknown }): unknown {
      return this[READ]();
    },
    set(this: { [READ](): unknown }, value: unknown): void {
      // A plain field where the object allows it, since `Object.assign` from a copy goes on to put the old reader back.
      const plain = { value, writable: true, enumerable: true, configurable: true };
      if (!Reflect.defineProperty(this, key, plain)) this[READ] = () => value;
    },
  };
  return (base, read) => {
    (base as Record<symbol, unknown>)[READ] = read;
    return Object.defineProperty(base, key, field) as never;
  };
}

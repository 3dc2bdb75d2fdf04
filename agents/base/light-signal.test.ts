import { getEventListeners } from "node:events";
import { expect, it, vi } from "vitest";
import { LightSignal, withSignal } from "./light-signal";

it("aborts once, with its first reason, as an AbortController does", () => {
  for (const reason of [new Error("Stop."), undefined]) {
    const [light, node] = [new LightSignal(), new AbortController()];
    const [heard, removed, late] = [vi.fn(), vi.fn(), vi.fn()];
    light.addEventListener("abort", heard);
    light.addEventListener("abort", removed);
    light.removeEventListener("abort", removed);
    light.throwIfAborted();
    for (const each of [light, node]) for (const given of [reason, new Error("Again.")]) each.abort(given);
    light.addEventListener("abort", late);
    expect([heard, removed, late].map((listener) => listener.mock.calls.length)).toEqual([1, 0, 0]);
    expect(light.reason).toMatchObject({ name: node.signal.reason.name, message: node.signal.reason.message });
    expect(() => light.throwIfAborted()).toThrow(node.signal.reason.message);
  }
});

it("gives a real signal that agrees with it, whether it is asked for before or after the abort", () => {
  const [early, late] = [new LightSignal(), new LightSignal()];
  const joined = AbortSignal.any([early.real]);
  expect(joined.aborted).toBe(false);
  for (const each of [early, late]) each.abort("why");
  expect([joined.reason, late.real.reason]).toEqual(["why", "why"]);
});

it("follows its sources until it is released", () => {
  const [node, light] = [new AbortController(), new LightSignal()];
  const [released, following] = [new LightSignal([node.signal, light]), new LightSignal([light])];
  released.release();
  expect(getEventListeners(node.signal, "abort")).toEqual([]);
  light.abort("why");
  expect([released.aborted, following.reason, new LightSignal([light]).reason]).toEqual([false, "why", "why"]);
});

it("makes a context's signal only when it is read, and lets a plugin copy or replace it", () => {
  const [own, other] = [new AbortController().signal, new AbortController().signal];
  const read = vi.fn(() => own);
  const context = withSignal({ node: "a" }, read);
  expect(read).not.toHaveBeenCalled();
  expect({ ...context }.signal).toBe(own);
  expect(Object.assign(context, { signal: other }).signal).toBe(other);
  for (const guard of [Object.preventExtensions, Object.seal, (each: object) => each]) {
    const guarded = guard(withSignal({}, read)) as { signal: AbortSignal };
    expect(Object.assign(guarded, { signal: other }).signal).toBe(other);
  }
  const changed = withSignal({}, read);
  expect(Object.assign(changed, { ...changed, signal: other }).signal).toBe(other);
});

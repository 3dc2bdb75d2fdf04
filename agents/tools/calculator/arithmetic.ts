import type { Fraction } from "../../replies/fraction";

/** Values stay exact, in lowest terms, while they can, so that 100.1 - 100 is 0.1. A root, a logarithm or a huge value is a float. */
export type Quantity = Fraction | number;

const EXACT_BITS = 1020;
const EXACT_LIMIT = 1n << BigInt(EXACT_BITS);
const EXACT_PLACES = 20;
const PLACES_SCALE = 10n ** BigInt(EXACT_PLACES);
const SIGNIFICANT_DIGITS = 15;

const magnitude = (value: bigint): bigint => (value < 0n ? -value : value);
const bitsOf = (value: bigint): number => magnitude(value).toString(2).length;

export function approximate(value: number): number {
  if (Number.isNaN(value)) throw new Error("The result is not a real number.");
  if (!Number.isFinite(value)) throw new Error("The result is infinite or too large.");
  return value;
}

export function fraction(top: bigint, bottom = 1n): Quantity {
  if (bottom === 0n) throw new Error("Division by zero.");
  let [divisor, rest] = [magnitude(top), magnitude(bottom)];
  while (rest !== 0n) [divisor, rest] = [rest, divisor % rest];
  if (bottom < 0n) divisor = -divisor;
  const exact = { top: top / divisor, bottom: bottom / divisor };
  if (magnitude(exact.top) < EXACT_LIMIT && exact.bottom < EXACT_LIMIT) return exact;
  const excess = BigInt(Math.max(bitsOf(exact.top), bitsOf(exact.bottom)) - EXACT_BITS);
  return approximate(Number(exact.top >> excess) / Number(exact.bottom >> excess));
}

export function toNumber(value: Quantity): number {
  return typeof value === "number" ? value : Number(value.top) / Number(value.bottom);
}

/** Reads digits with an optional point and exponent. */
export function parseDecimal(text: string): Quantity {
  const [digits = "", exponent = "0"] = text.toLowerCase().split("e");
  const [whole = "", decimals = ""] = digits.split(".");
  const shift = Number(exponent) - decimals.length;
  if (Math.abs(shift) > 300) return approximate(Number(text));
  const scale = 10n ** BigInt(Math.abs(shift));
  return shift < 0 ? fraction(BigInt(whole + decimals), scale) : fraction(BigInt(whole + decimals) * scale);
}

export function negate(value: Quantity): Quantity {
  return typeof value === "number" ? -value : { top: -value.top, bottom: value.bottom };
}

export function add(a: Quantity, b: Quantity): Quantity {
  if (typeof a === "number" || typeof b === "number") return approximate(toNumber(a) + toNumber(b));
  return fraction(a.top * b.bottom + b.top * a.bottom, a.bottom * b.bottom);
}

export function subtract(a: Quantity, b: Quantity): Quantity {
  return add(a, negate(b));
}

export function multiply(a: Quantity, b: Quantity): Quantity {
  if (typeof a === "number" || typeof b === "number") return approximate(toNumber(a) * toNumber(b));
  return fraction(a.top * b.top, a.bottom * b.bottom);
}

export function divide(a: Quantity, b: Quantity): Quantity {
  if (toNumber(b) === 0) throw new Error("Division by zero.");
  if (typeof a === "number" || typeof b === "number") return approximate(toNumber(a) / toNumber(b));
  return fraction(a.top * b.bottom, a.bottom * b.top);
}

export function floor(value: Quantity): Quantity {
  // A float a hair under a whole number, as log(1000) / log(10) is, stands for that number.
  if (typeof value === "number") return Math.floor(Number(value.toPrecision(SIGNIFICANT_DIGITS)));
  const cut = value.top / value.bottom;
  return fraction(cut * value.bottom > value.top ? cut - 1n : cut);
}

/** The remainder takes the divisor's sign, as in mathematics and Python. */
export function modulo(a: Quantity, b: Quantity): Quantity {
  return subtract(a, multiply(b, floor(divide(a, b))));
}

export function power(base: Quantity, exponent: Quantity): Quantity {
  if (typeof base !== "number" && typeof exponent !== "number" && exponent.bottom === 1n) {
    const times = magnitude(exponent.top);
    if (Number(times) * Math.max(bitsOf(base.top), bitsOf(base.bottom)) <= 2 * EXACT_BITS) {
      const [top, bottom] = [base.top ** times, base.bottom ** times];
      return exponent.top < 0n ? fraction(bottom, top) : fraction(top, bottom);
    }
  }
  return approximate(toNumber(base) ** toNumber(exponent));
}

/** Every digit of a value whose decimals end; otherwise 15 significant digits. */
export function formatQuantity(value: Quantity): string {
  if (typeof value === "number" || PLACES_SCALE % value.bottom !== 0n) {
    const rounded = Number(toNumber(value).toPrecision(SIGNIFICANT_DIGITS));
    // Written out, the zeros at the end of a rounded value would pass for exact digits.
    return Math.abs(rounded) >= 10 ** SIGNIFICANT_DIGITS ? rounded.toExponential() : String(rounded);
  }
  if (value.bottom === 1n) return String(value.top);
  const digits = String((magnitude(value.top) * PLACES_SCALE) / value.bottom).padStart(EXACT_PLACES + 1, "0");
  const decimals = digits.slice(-EXACT_PLACES).replace(/0+$/, "");
  return `${value.top < 0n ? "-" : ""}${digits.slice(0, -EXACT_PLACES)}.${decimals}`;
}

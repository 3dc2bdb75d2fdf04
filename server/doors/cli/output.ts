import { pipeline } from "node:stream/promises";
import { type Command, InvalidArgumentError } from "commander";
import type { Comparison } from "@/core/comparison";

/** It ran, but not cleanly. Set `process.exitCode` to it. */
export const EXIT_NOT_CLEAN = 1;
/** Bad input, nothing started. A thrown InputError gives it. */
export const EXIT_BAD_INPUT = 2;

export interface JsonOption {
  json?: boolean;
}

/** A subcommand that takes `--json`. */
export function jsonCommand(parent: Command, usage: string, description: string): Command {
  return parent.command(usage).description(description).option("--json", "print one JSON value");
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, undefined, 2)}\n`);
}

/** The value with `--json`, and otherwise the sentence. */
export function printResult(json: boolean | undefined, value: unknown, sentence: string): void {
  if (json) printJson(value);
  else console.log(sentence);
}

export function isClosedPipe(error: unknown): boolean {
  return error instanceof Error && "code" in error && error.code === "EPIPE";
}

/** Streams text to standard output, for as long as it is read. */
export async function printStream(text: AsyncIterable<string>): Promise<void> {
  await pipeline(text, process.stdout, { end: false }).catch((error: unknown) => {
    if (!isClosedPipe(error)) throw error;
  });
}

/** A comparison's notice, with the command that it offers. */
export function noticeText({ message, rescore }: Comparison["notices"][number]): string {
  if (!rescore) return message;
  const score = rescore.score === undefined ? "" : ` --as ${JSON.stringify(rescore.score)} --replace`;
  return `${message} Run: rollgraph rescore ${rescore.run_id}${score}`;
}

/** Users' and models' text for a terminal, without the control characters that could drive it. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");
}

export function printTable(header: readonly string[], rows: readonly (readonly string[])[]): void {
  const lines = [header, ...rows].map((row) => row.map((cell) => printable(cell).replace(/\s+/g, " ")));
  const widths = header.map((_, column) =>
    lines.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  for (const row of lines)
    console.log(
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    );
}

/** Parsers for commander options. */
export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

export function anyNumber(text: string): number {
  if (text.trim() === "" || !Number.isFinite(Number(text))) throw new InvalidArgumentError("It must be a number.");
  return Number(text);
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function printWarnings(warnings: readonly string[]): void {
  for (const warning of warnings) console.error(printable(`Warning: ${warning}`));
}

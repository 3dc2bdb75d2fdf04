import { withSignal } from "../../base/light-signal";
import { startDeadline } from "../../base/attempt-clock";
import type { TrajectoryContext } from "../../base/context";
import { LimitError, messageOf, PauseError, PermanentError, ToolOutageError } from "../../../core/errors";
import type { HumanAnswer, HumanQuestion } from "../../../core/human";
import { asText, isRecord, type JsonObject, parseJson, stableJson, withFields } from "../../../core/json";
import {
  attachmentsIn,
  type ChatMessage,
  type ContentPart,
  contentWith,
  knownPart,
  textNamingAttachments,
  type ToolCall,
} from "../../../core/messages";
import type { Tool } from "./tool";

export const DEFAULT_TIMEOUT_S = 120;
/** The sandbox ends each command at its own limit, so this only catches a sandbox that hangs. */
const SANDBOX_TIMEOUT_S = 3600;

export interface ToolResult {
  message: ChatMessage;
  failed: boolean;
  /** The tool ends the loop. */
  final: boolean;
}

const ATTEMPT_SIGNAL = Symbol("attempt signal");
const ATTACHMENTS = Symbol("attachments");
type CallContext = TrajectoryContext & { [ATTEMPT_SIGNAL]?: AbortSignal; [ATTACHMENTS]?: ContentPart[] };

/** Adds images or files to the result of the call under way. False when its caller can take only text. */
export function attach(context: CallContext, parts: readonly ContentPart[]): boolean {
  return context[ATTACHMENTS]?.push(...parts) !== undefined;
}

/** A context for one call, whose images and files are put into `attachments`. */
export function collecting(context: TrajectoryContext, attachments: ContentPart[]): CallContext {
  return withFields(context, { [ATTACHMENTS]: attachments });
}

/** A tool may return a message's parts. As JSON, an image among them would reach the model as a wall of base64. */
function detached(result: unknown, context: CallContext): unknown {
  const listed: unknown[] = Array.isArray(result) ? result : [result];
  if (!listed.every((each) => isRecord(each) && typeof each.type === "string")) return result;
  const content = listed as ContentPart[];
  const attachments = attachmentsIn({ content });
  // A listing of files has entries of the type "file" too, but they hold no data.
  const hasData = (part: ContentPart): boolean => {
    const known = knownPart(part);
    return known !== undefined && (known.type !== "file" || known.file.file_data !== undefined);
  };
  const isAttached = attachments.length > 0 && content.every(hasData) && attach(context, attachments);
  return isAttached ? textNamingAttachments({ content }) : result;
}

/** A tool's `signal` also ends with its call's time-out. This one lasts as long as the agent does. */
export function attemptSignal(context: CallContext): AbortSignal {
  return context[ATTEMPT_SIGNAL] ?? context.signal;
}

/** Runs a tool under its time-out. The signal is made only if the tool asks for it, since most never do. */
function runInTime(tool: Tool, input: unknown, context: TrajectoryContext, timeoutS?: number): Promise<unknown> {
  const seconds = tool.timeoutS ?? timeoutS ?? (tool.usesSandbox ? SANDBOX_TIMEOUT_S : DEFAULT_TIMEOUT_S);
  let deadline: AbortController | undefined;
  let signal: AbortSignal | undefined;
  const { signal: outer, ...rest } = context;
  const callContext = withSignal(
    Object.assign(rest, { [ATTEMPT_SIGNAL]: attemptSignal(context) }),
    () => (signal ??= AbortSignal.any([outer, (deadline ??= new AbortController()).signal])),
  );
  return new Promise((resolve, reject) => {
    const expire = (): void => {
      const error = new Error(`The tool gave no answer within ${seconds} s.`);
      reject(error);
      (deadline ??= new AbortController()).abort(error);
    };
    const cancelDeadline = startDeadline(seconds, expire, context.clock);
    void tool
      .run(input, callContext)
      .then((result) => detached(result, callContext))
      .then(resolve, reject)
      .finally(cancelDeadline);
  });
}

const isTaskTool = (tool: Tool, { tools }: TrajectoryContext): boolean =>
  tools?.some(({ run }) => run === tool.run) === true;

/** What a person is asked about a call, if it needs approval. */
function questionFor(tool: Tool, input: JsonObject, { human, node }: TrajectoryContext): HumanQuestion | undefined {
  const { name, parameters } = tool.definition.function;
  if (!tool.approval && !human?.approves.includes(name)) return undefined;
  const { timeout_s, default: given = timeout_s === undefined ? undefined : "refuse" } = tool.approval ?? {};
  const fallback = given === "approve" ? { approve: true } : given && { approve: false, text: "Nobody answered." };
  const call = { tool: name, arguments: input, parameters };
  return { text: `May the agent call ${name}?`, node, call, timeout_s, default: fallback };
}

/** Throws if the person refuses. */
async function approvalOf(tool: Tool, question: HumanQuestion, context: TrajectoryContext): Promise<HumanAnswer> {
  if (!context.human)
    throw new PermanentError(`The tool "${question.call?.tool}" needs approval, and there is nobody to ask here.`);
  const rebuilds = tool.usesSandbox || tool.alwaysRuns === true || !context.replayedResult;
  const answer = await context.human.ask(question, context.signal, rebuilds);
  if (answer.approve) return answer;
  throw new Error(`This call needs a person's approval, and was refused. ${answer.text ?? ""}`.trim());
}

/** In a fork: what this call gave in the trajectory's past, unless it must run again to rebuild what it did. */
export function recordedResult(
  tool: Tool | undefined,
  call: ToolCall,
  context: TrajectoryContext,
  attachments: ContentPart[] | undefined,
): Promise<string> | undefined {
  if (tool?.usesSandbox || tool?.alwaysRuns) return undefined;
  const result = context.replayedResult?.(call, context.node, attachments);
  if (result === undefined) return undefined;
  const input = parseJson(call.function.arguments.trim() || "{}");
  const question = tool && isRecord(input) ? questionFor(tool, input as JsonObject, context) : undefined;
  return Promise.resolve(question && context.human?.passOver(question, context.signal)).then(() => result);
}

/** Every tool call comes through here: it is approved if it must be, and not made again after a wait. */
export async function runTool(
  tool: Tool,
  given: unknown,
  context: CallContext,
  timeoutS?: number,
  onEdit?: (input: JsonObject) => void,
): Promise<unknown> {
  const { human, node, signal, [ATTACHMENTS]: attachments } = context;
  const { name } = tool.definition.function;
  if (tool.actsOutside) context.run.permitOutsideTool?.(`the tool "${name}"`);
  const question = questionFor(tool, given as JsonObject, context);
  const approval = question && (await approvalOf(tool, question, context));
  const input = approval?.arguments ?? (given as JsonObject);
  if (approval && stableJson(input) !== stableJson(given)) onEdit?.(input);
  const run = (): Promise<unknown> => runInTime(tool, input, context, timeoutS);
  if (!human) return run();
  const { usesSandbox } = tool;
  const runsAgain = tool.alwaysRuns === true || (!usesSandbox && isTaskTool(tool, context));
  return human.once({ name, input, node, usesSandbox, runsAgain, attachments, approval, signal }, run);
}

function parseArguments(text: string): Record<string, unknown> {
  let input: unknown;
  try {
    input = text.trim() === "" ? {} : JSON.parse(text);
  } catch (error) {
    throw new Error(`The arguments are not valid JSON (${messageOf(error)}). Call the tool again.`, { cause: error });
  }
  if (!isRecord(input)) throw new Error("The arguments must be a JSON object. Call the tool again.");
  return input;
}

function unknownTool(name: string, tools: readonly Tool[]): Error {
  const names = tools.map((tool) => tool.definition.function.name).join(", ");
  return new Error(`There is no tool named "${name}". ${names ? `The tools are: ${names}.` : "Answer without tools."}`);
}

export function endsAttempt(error: unknown): boolean {
  return [PauseError, LimitError, PermanentError, ToolOutageError].some((kind) => error instanceof kind);
}

async function answerCall(
  call: ToolCall,
  tools: readonly Tool[],
  context: TrajectoryContext,
  timeoutS: number | undefined,
): Promise<ToolResult & { name: string; durationMs: number }> {
  const { name } = call.function;
  const tool = tools.find((each) => each.definition.function.name === name);
  const startedAt = performance.now();
  const attachments: ContentPart[] = [];
  const recorded = recordedResult(tool, call, context, attachments);
  let content = recorded && (await recorded);
  let failed = false;
  let remark = "";
  const onEdit = (input: JsonObject): void => {
    if (!tool?.final) remark = `A person changed the arguments to ${JSON.stringify(input)}.\n`;
  };
  const attaching = collecting(context, attachments);
  try {
    if (!tool) throw unknownTool(name, tools);
    content ??= asText(await runTool(tool, parseArguments(call.function.arguments), attaching, timeoutS, onEdit));
  } catch (error) {
    context.signal.throwIfAborted();
    if (endsAttempt(error)) throw error;
    [content, failed] = [`Error: ${messageOf(error)}`, true];
  }
  const message: ChatMessage = {
    role: "tool",
    tool_call_id: call.id,
    content: contentWith(remark + content, attachments),
  };
  return {
    message,
    failed,
    final: !failed && tool?.final === true,
    name,
    durationMs: Math.round(performance.now() - startedAt),
  };
}

/** Runs a round's calls in parallel and answers them in order. A tool's error becomes its result. */
export async function callTools(
  calls: readonly ToolCall[],
  tools: readonly Tool[],
  context: TrajectoryContext,
  timeoutS?: number,
): Promise<ToolResult[]> {
  const results = await Promise.all(calls.map((call) => answerCall(call, tools, context, timeoutS)));
  for (const { name, message, failed, durationMs } of results) {
    const call_id = message.tool_call_id;
    context.log.add({
      type: "tool_call",
      name,
      call_id,
      duration_ms: durationMs,
      ...(failed && { failed }),
      node: context.node,
    });
  }
  return results;
}

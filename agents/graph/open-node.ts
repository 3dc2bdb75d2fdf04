import { jsonOrText } from "../replies/json-in-text";
import type { TrajectoryContext } from "../base/context";
import { InputError, messageOf, PermanentError } from "../../core/errors";
import { asText, type JsonObject } from "../../core/json";
import {
  attachmentsIn,
  carried,
  type ChatMessage,
  type ContentPart,
  contentWith,
  spokenText,
  textNamingAttachments,
  textOf,
  type ToolCall,
  withText,
} from "../../core/messages";
import { inputOf } from "../../core/task";
import { collecting, endsAttempt, recordedResult, runTool } from "../tools/base/call-tools";
import { openTools, type ToolSettings } from "../tools/toolbox";
import type { NodeContext, NodeResult, PromptOptions } from "./node-context";
import type { BoundComponent, NodeSetting, Setting } from "./plan";
import { failedResult } from "./recover";

/** Whether an error is more than a tool's own failure, and so must not be handed on as a result. */
export function endsNode(error: unknown, { signal }: TrajectoryContext): boolean {
  return signal.aborted || endsAttempt(error);
}

/** Runs work as a node of the record. A node that is cut off has no exit. */
export async function recorded(
  context: TrajectoryContext,
  component: string,
  work: () => Promise<NodeResult>,
): Promise<NodeResult> {
  const { log, node, signal } = context;
  const startedAt = log.elapsedMs();
  log.add({ type: "node_enter", node, component });
  const result = await work().catch(failedResult);
  signal.throwIfAborted();
  const { text, output, failed } = result;
  log.add({
    type: "node_exit",
    node,
    text,
    ...(output !== undefined && { output }),
    ...(failed && { failed }),
    duration_ms: log.elapsedMs() - startedAt,
  });
  return result;
}

/** A text that stands in for the task and for what came from upstream. It keeps their images and files. */
export function promptInstead(text: string, { prompt, upstream }: Setting): ChatMessage[] {
  const attachments = [...prompt.flatMap(attachmentsIn), ...upstream.flatMap((result) => result.attachments ?? [])];
  return [{ role: "user", content: contentWith(text, carried(attachments)) }];
}

function messagesFor(setting: NodeSetting, options: PromptOptions): ChatMessage[] {
  const messages = wholeMessages(setting, options);
  if (options.attachments !== false) return messages;
  return messages.map((each) =>
    attachmentsIn(each).length > 0 ? { ...each, content: textNamingAttachments(each) } : each,
  );
}

function wholeMessages(setting: NodeSetting, { system_prompt = "", input }: PromptOptions): ChatMessage[] {
  const { prompt, upstream } = setting;
  const system: ChatMessage[] = system_prompt === "" ? [] : [{ role: "system", content: system_prompt }];
  if (input !== undefined) return [...system, ...promptInstead(input, setting)];
  const texts = upstream.map(({ id, text, attachments = [] }): ChatMessage => ({
    role: "user",
    content: contentWith(`[${id}]\n${text}`, carried(attachments)),
  }));
  const [first, ...rest] = prompt;
  if (system.length === 0 || first?.role !== "system") return [...system, ...prompt, ...texts];
  // Many chat templates take one system message only.
  return [
    withText({ role: "system", content: first.content }, `${system_prompt}\n\n${textOf(first)}`),
    ...rest,
    ...texts,
  ];
}

async function callTool(
  name: string,
  input: JsonObject,
  settings: ToolSettings,
  context: TrajectoryContext,
  attachments?: ContentPart[],
): Promise<unknown> {
  const [tool, ...others] = await openTools([name], settings, context);
  if (!tool || others.length > 0)
    throw new PermanentError(`"${name}" is a server. Name one of its tools, as "${name}.<tool>".`);
  const startedAt = context.log.elapsedMs();
  const record = (result: string, failed?: true): void => {
    const duration_ms = context.log.elapsedMs() - startedAt;
    context.log.add({
      type: "tool_call",
      node: context.node,
      name,
      arguments: input,
      result,
      ...(attachments?.length && { attachments }),
      ...(failed && { failed }),
      duration_ms,
    });
  };
  try {
    // In a fork, a call that no model asked for has no id, and is known by its name and arguments.
    const call: ToolCall = { id: "", type: "function", function: { name, arguments: JSON.stringify(input) } };
    const replayed = recordedResult(tool, call, context, attachments);
    const calling = attachments ? collecting(context, attachments) : context;
    const result = replayed === undefined ? await runTool(tool, input, calling) : jsonOrText(await replayed);
    record(asText(result));
    return result;
  } catch (error) {
    if (!context.signal.aborted) record(`Error: ${messageOf(error)}`, true);
    throw error;
  }
}

/** What a component is handed for one execution. */
export function openNode(
  setting: NodeSetting,
  options: Record<string, unknown>,
  inner: BoundComponent | undefined,
): NodeContext {
  const { tools, visit, previous, upstream } = setting;
  const talksToUser = options.talk_to_user ?? setting.isLast;
  const equipped = options.task_tools === false ? { ...setting.context, tools: undefined } : setting.context;
  const context = talksToUser || !equipped.user ? equipped : { ...equipped, user: undefined };
  return {
    context,
    input: inputOf(setting),
    visit,
    previous,
    upstream,
    recovers: setting.recovers === true,
    messages: (prompt = {}) => messagesFor(setting, prompt),
    async ask(prompt = {}) {
      const request = { messages: messagesFor(setting, prompt) };
      const { choices } = await context.model.complete(request, {
        node: context.node,
        model: prompt.model || undefined,
      });
      return spokenText(choices[0].message);
    },
    openTools: (names) => openTools(names, tools, context),
    callTool: (name, input, attachments) => callTool(name, input, tools, context, attachments),
    async runInner(item, index) {
      if (!inner) throw new InputError('runInner needs an option named "component", with the widget "component".');
      const itemContext = { ...context, node: `${context.node}/${index}`, user: undefined };
      const prompt = promptInstead(asText(item), setting);
      const own = { context: itemContext, prompt, upstream: [], item: { item, index }, previous: undefined };
      return recorded(itemContext, inner.name, () => inner.run({ ...setting, ...own, recovers: false }));
    },
  };
}

import type { Recorded, RecordedReply } from '../../../core/events.js';
import { type Message, messageFrom, textOf } from '../../../core/model.js';
import type { RunResult } from '../../../core/result.js';
import type { Cli } from '../command.js';
import { indent, number } from './format.js';
import { oneLine, type Style, safe } from './style.js';
import { summaryText } from './summary.js';
import { timelineText } from './timeline.js';

interface Call {
  key: string;
  role: string;
  model: string;
  messages: Message[];
  reply: RecordedReply;
}

type Shown = RunResult & { events: Recorded[] };

export function showText(run: Shown, calls: Call[], cli: Cli, style: Style): string {
  return [
    `${style.bold(`Run ${run.run}`)} ${style.dim(`(chain ${oneLine(run.chain)}, started ${run.startedAt})`)}`,
    indent(safe(run.requirement).trimEnd(), 2),
    ...calls.map((call) => callText(call, style)),
    timelineText(run.events, style),
    summaryText(run, cli, style),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function callText({ key, role, model, messages, reply }: Call, style: Style): string {
  const { promptTokens, completionTokens } = reply.usage;
  const said = (label: string, text: string): string => `${label}\n${indent(safe(text).trimEnd(), 4)}`;
  const facts = `${number(promptTokens)} in, ${number(completionTokens)} out, finish: ${reply.finish}`;
  return [
    `${style.bold(`── ${oneLine(key)}`)} ${style.dim(`(${oneLine(role)} on ${oneLine(model)})`)}`,
    ...messages.map((message) => said(style.cyan(message.role), textOf(message))),
    said(`${style.green('reply')} ${style.dim(`(${facts})`)}`, textOf(messageFrom(reply))),
  ].join('\n');
}

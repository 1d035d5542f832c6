import { readBlocks } from '../../../agent/reply/blocks.js';
import { withoutLoop } from '../../../agent/reply/endings.js';
import { readFindings } from '../../../agent/reply/findings.js';
import type { Line } from '../../../agent/reply/lines.js';
import { visibleLines } from '../../../agent/reply/lines.js';
import { isApproval } from '../../../agent/reply/markers.js';
import type { RunEvent } from '../../../core/events.js';
import { readKey } from '../../../core/key.js';
import { errorFlow } from './error-flow.js';
import { categoryOf, topicOf } from './rules.js';
import { addTo, type Communication, noCommunication, rowOf } from './tally.js';

type Of<Type> = Extract<RunEvent, { type: Type }>;

const proseTags = new Set(['markdown', 'md', 'text', 'txt']);

/** What was said in one run. Each model reply is an utterance. */
export function analyseCommunication(events: RunEvent[]): Communication {
  // By key, so that a call which was made again after a resume counts once.
  const steps = new Map<string, Of<'step.started'>>();
  const asks = new Map<string, Of<'ask'>>();
  const rejected = new Set<string>();
  for (const event of events) {
    if (event.type === 'step.started') steps.set(event.key, event);
    if (event.type === 'ask') asks.set(event.key, event);
    if (event.type === 'reply.rejected') rejected.add(event.key);
  }

  const tally = { ...noCommunication(), runs: 1, ...errorFlow(events) };
  for (const { key, role, result } of asks.values()) {
    const text = withoutLoop(result.text);
    const { prose, code } = split(text);
    const language = code.length > prose.length ? 'programming' : 'natural';
    const { holders, speaker, repeat } = readKey(key);
    const around = holders.flatMap((holder) => steps.get(holder) ?? []);
    const [step] = around;
    tally.utterances++;
    tally.languages[language]++;
    // The outermost step, such as `testing/review`, is the papers' subtask.
    addTo(rowOf(tally.subtasks, around.at(-1)?.key ?? 'other'), language);
    if (language === 'natural') addTo(tally.topics, topicOf(prose));

    // The Tester's second look at its own tests is a review step too, but not a review of the code.
    if (step?.kind !== 'review' || role === 'tester' || speaker !== 'assistant' || rejected.has(key)) continue;
    const round = rowOf(tally.reviews, String(repeat));
    if (isApproval(text)) addTo(round, 'approved');
    else for (const finding of readFindings(text, [])) addTo(round, categoryOf(finding.text));
  }
  return tally;
}

function split(text: string): { prose: string; code: string } {
  const { blocks, prose } = readBlocks(visibleLines(text));
  const joined = (lines: Line[]): string => lines.map((line) => line.text.trim()).join(' ');
  const isDocument = ({ tag, name = '' }: (typeof blocks)[number]): boolean =>
    proseTags.has(tag) || /\.md$/i.test(name);
  return {
    prose: joined([...prose, ...blocks.filter(isDocument).flatMap(({ body }) => body)]),
    code: joined(blocks.filter((block) => !isDocument(block)).flatMap(({ body }) => body)),
  };
}

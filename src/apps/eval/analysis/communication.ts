import { readBlocks } from '../../../agent/reply/blocks.js';
import { withoutLoop } from '../../../agent/reply/endings.js';
import { readFindings } from '../../../agent/reply/findings.js';
import type { Line } from '../../../agent/reply/lines.js';
import { visibleLines } from '../../../agent/reply/lines.js';
import { isApproval } from '../../../agent/reply/markers.js';
import type { RunEvent } from '../../../core/events.js';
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
    const step = stepOf(key, steps);
    tally.utterances++;
    tally.languages[language]++;
    addTo(rowOf(tally.subtasks, step ? subtaskOf(step, steps) : 'other'), language);
    if (language === 'natural') addTo(tally.topics, topicOf(prose));

    // The Tester's second look at its own tests is a review step too, but not a review of the code.
    if (step?.kind !== 'review' || role === 'tester' || !key.includes('/assistant') || rejected.has(key)) continue;
    const round = rowOf(tally.reviews, String(roundOf(key)));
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

/** The innermost step that the key lies in. */
function stepOf(key: string, steps: Map<string, Of<'step.started'>>): Of<'step.started'> | undefined {
  const cut = key.lastIndexOf('/');
  return cut < 0 ? undefined : (steps.get(key.slice(0, cut)) ?? stepOf(key.slice(0, cut), steps));
}

/** The phase and its step, such as `testing/review`: the papers' subtask. */
function subtaskOf(step: Of<'step.started'>, steps: Map<string, Of<'step.started'>>): string {
  const outer = stepOf(step.key, steps);
  return outer ? subtaskOf(outer, steps) : step.key;
}

/** The round, from 1, of the innermost `repeat` around a key. */
function roundOf(key: string): number {
  return Number(/^.*\/repeat\.(\d+)\//.exec(key)?.[1] ?? 0) + 1;
}

import { LRUCache } from 'lru-cache';
import type { Recorded } from '../../core/events.js';
import type { RunSummary } from '../../core/result.js';
import type { Attachment } from '../../core/task.js';
import type { Store } from '../../journal/store.js';
import { resultOf } from '../../run/inspect.js';
import { conversationOf, isKept } from '../../run/turns.js';
import { eventsOf } from './read.js';
import { type Conversation, folderOf, type Turn } from './shapes.js';

type Told = Omit<Turn, 'attachments'> & { attachments: Attachment[]; judgesOnly: boolean };

/** An open page asks every two seconds. A turn that is at rest changes only with its summary. */
const atRest = new LRUCache<string, Told>({ max: 500 });

export async function readConversation(store: Store, chosen: RunSummary): Promise<Conversation> {
  const turns: Told[] = [];
  for (const summary of await conversationOf(store, chosen.run)) {
    const key = JSON.stringify({ ...summary, requirement: '' });
    const turn = atRest.get(key) ?? told(summary, await eventsOf(store, summary));
    if (summary.status !== 'running') atRest.set(key, turn);
    turns.push(turn);
  }
  return conversationFrom(turns);
}

export function conversationFrom(turns: Told[]): Conversation {
  const [first] = turns;
  // A later turn is handed the earlier ones' files, and only its own are shown with it.
  const isCarried = ({ name, hash }: Attachment, at: number): boolean =>
    turns.slice(0, at).some(({ attachments }) => attachments.some((old) => old.name === name && old.hash === hash));
  return {
    folder: first ? folderOf(first.summary) : '',
    turns: turns.map(({ judgesOnly: _judgesOnly, ...turn }, at) => ({
      ...turn,
      attachments: turn.attachments.filter((file) => !isCarried(file, at)).map(({ name }) => name),
    })),
    continues: !first?.judgesOnly,
  };
}

export function told(summary: RunSummary, events: Recorded[]): Told {
  const task = events.find((event) => event.type === 'run.started')?.task;
  const result = resultOf(summary, events);
  const { report } = result;
  const change = report?.change;
  const asked =
    summary.stop?.kind === 'paused' ? events.findLast((event) => event.type === 'consult.asked') : undefined;
  const feedback = events.flatMap((event) => (event.type === 'consult' && event.result.feedback) || []);
  const kept = task !== undefined && isKept({ ...result, task, feedback });
  const files = change?.files.length ?? (task?.repo ? 0 : Object.keys(report?.snapshot ?? {}).length);
  const changed = change !== undefined && files > 0 && !summary.undone;
  return {
    summary,
    attachments: task?.attachments ?? [],
    feedback,
    asked: asked && { question: asked.question, dir: asked.dir },
    doing: doingIn(events),
    reason: report?.reason,
    account: report?.halted?.text ?? report?.summary,
    answer: report?.answer,
    files,
    leftOut: changed && !kept,
    can: {
      apply: changed && Boolean(change.patch) && !change.applied && !summary.applied && report?.verdict !== 'failed',
      undo: changed && kept,
      download: files > 0,
    },
    judgesOnly: ['findings', 'tests'].includes(task?.repo?.deliver ?? ''),
  };
}

function doingIn(events: Recorded[]): string | undefined {
  const last = events.findLast(({ type }) => ['step.started', 'ask.started', 'tool.started'].includes(type));
  if (last?.type === 'tool.started') return `${last.role}: ${last.name} ${last.subject}`;
  if (last?.type === 'ask.started') return `The ${last.role} is writing…`;
  return last?.type === 'step.started' ? `Now: ${last.name}` : undefined;
}

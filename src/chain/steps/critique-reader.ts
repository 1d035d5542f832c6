import { readFindings } from '../../agent/reply/findings.js';
import { visibleText } from '../../agent/reply/markers.js';
import type { Reply } from '../../core/model.js';
import type { Level, ReviewFinding } from '../../core/repository.js';
import type { Files } from '../../core/snapshot.js';
import { placesIn } from './explore-tools.js';

export type Remark = Omit<ReviewFinding, 'stage' | 'inDiff' | 'confirmedBy' | 'line'> & { line: number | undefined };

const label = /^[\s>#*-]*(?:\d+[.)] )?\**(file|line|severity|thought|issue|suggestion|confidence)\**:\**(.*)/i;
const mostRemarks = 20;

/** Findings given as labelled lines or, failing that, as list items that name a file. `paths` are the files under review. */
export function readRemarks(reply: Pick<Reply, 'text' | 'tokens'>, files: Files, paths: string[]): Remark[] {
  const text = visibleText(reply.text);
  const blocks = blocksOf(text);
  const remarks = blocks.flatMap(({ file = '', line = '', thought = '', issue = '', suggestion = '', ...rest }) => {
    const [place] = file
      ? placesIn(file.replace(/[`*]/g, ''), files)
      : paths.length === 1
        ? [{ path: paths[0] ?? '' }]
        : [];
    if (!place || !issue || /^(?:none|n\/a|no issues?(?: found)?)\.?$/i.test(issue)) return [];
    return {
      path: place.path,
      line:
        ('line' in place && place.line) || Number(/\d+/.exec(line + file.replace(place.path, ''))?.[0]) || undefined,
      ...{ thought, issue, suggestion },
      severity: levelOf(rest.severity) ?? 'medium',
      confidence: levelOf(rest.confidence),
      probability: probabilityOf(issue, reply),
    };
  });
  const loose = blocks.length > 0 ? [] : readFindings(text, paths);
  for (const { path, line, text: issue } of loose) {
    if (!path || !line) continue;
    const probability = probabilityOf(issue, reply);
    remarks.push({ path, line, thought: '', issue, suggestion: '', severity: 'medium', confidence: null, probability });
  }
  return remarks.slice(0, mostRemarks);
}

/** A label that comes a second time begins the next finding. */
function blocksOf(text: string): Record<string, string>[] {
  const blocks: Record<string, string>[] = [];
  let [open, inFence] = ['', false];
  for (const line of text.split('\n')) {
    const [, written, value = ''] = (!inFence && label.exec(line.slice(0, 4000))) || [];
    const name = written?.toLowerCase();
    if (open === 'suggestion' && line.trimStart().startsWith('```')) inFence = !inFence;
    if (name && name in (blocks.at(-1) ?? { [name]: '' })) blocks.push({});
    const block = blocks.at(-1);
    if (block && name) [open, block[name]] = [name, value.trim()];
    else if (!inFence && /^\s*(?:$|<INFO>|#|---)/.test(line)) open = '';
    else if (block && /^(?:thought|issue|suggestion)$/.test(open)) block[open] = `${block[open]}\n${line}`.trim();
  }
  return blocks;
}

function levelOf(text = ''): Level | null {
  if (/^\W*(?:high|critical|major|blocker|certain)/i.test(text)) return 'high';
  if (/^\W*(?:medium|moderate)/i.test(text)) return 'medium';
  return /^\W*(?:low|minor|nit)/i.test(text) ? 'low' : null;
}

function probabilityOf(issue: string, { text, tokens }: Pick<Reply, 'text' | 'tokens'>): number | null {
  const from = text.lastIndexOf(issue);
  const within = from < 0 ? [] : (tokens ?? []).filter(({ start, end }) => end > from && start < from + issue.length);
  if (within.length === 0) return null;
  return Math.round((100 * within.reduce((sum, { logprob }) => sum + Math.exp(logprob), 0)) / within.length) / 100;
}

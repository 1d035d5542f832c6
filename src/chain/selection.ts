import { type CheckResult, checkSources } from '../core/evidence.js';
import type { Files } from '../core/snapshot.js';
import { compareEvidence } from '../proof/compare.js';
import { splitParts } from '../spec/parts.js';
import type { Context } from './context.js';
import { type Candidate, sameCode } from './state.js';

interface Weighing {
  kept: boolean;
  /** Nothing should be built on this candidate. */
  undo?: boolean;
  reason: string;
}

/** Whether a checked candidate takes the best one's place. Execution decides; uncertainty only breaks ties. */
export async function weigh(candidate: Candidate, best: Candidate | null, context: Context): Promise<Weighing> {
  if (!best?.evidence || !candidate.evidence) return { kept: true, reason: 'it is the first candidate' };
  const lead = compareEvidence(candidate.evidence, best.evidence);
  if (lead < 0) return { kept: false, reason: `it does worse on the checks${broken(candidate, best)}` };

  const revisesBest = candidate.history.some((revision) => sameCode(revision, best));
  if ((revisesBest || lead === 0) && confirmed(candidate) <= confirmed(best)) {
    const { read } = context.effects.workspace;
    const lost = removedFeatures(context.task.requirement, await read(best.snapshot), await read(candidate.snapshot));
    if (lost.length > 0) {
      return {
        kept: false,
        undo: revisesBest,
        reason: `it removes ${lost.join(', ')}, which the requirement asks for`,
      };
    }
  }
  const traded = revisesBest && broken(candidate, best, gainedBy(candidate, best));
  if (traded) return { kept: false, reason: `it loses a confirmed behaviour${traded}` };
  if (lead > 0) return { kept: true, reason: 'it does better on the checks' };
  // The Programmer's own tests cannot rank fresh samples, but they are locked, so they do judge a revision.
  const regression = revisesBest && confirmed(candidate) < confirmed(best) && broken(candidate, best);
  if (regression) return { kept: false, reason: `it does worse on the checks${regression}` };
  if (revisesBest) return { kept: true, reason: 'it revises the best candidate and does as well on the checks' };
  const surer = candidate.uncertainty !== null && best.uncertainty !== null && candidate.uncertainty < best.uncertainty;
  if (surer) return { kept: true, reason: 'it does as well on the checks, and the model was surer of it' };
  return { kept: false, reason: 'it does no better on the checks' };
}

function confirmed({ evidence }: Candidate): number {
  return evidence?.results.filter((result) => result.compares && result.status === 'pass').length ?? 0;
}

/** The authority of the weightiest check that the candidate newly passes. Only a lesser one may be given up for it. */
function gainedBy({ evidence }: Candidate, best: Candidate): number {
  const had = new Set(best.evidence?.results.filter(({ status }) => status === 'pass').map(({ id }) => id));
  const gained = evidence?.results.filter(({ id, status }) => status === 'pass' && !had.has(id)) ?? [];
  return Math.min(checkSources.length, ...gained.map(({ source }) => checkSources.indexOf(source)));
}

function broken(candidate: Candidate, best: Candidate, authority?: number): string {
  const counts = ({ source, compares }: CheckResult): boolean =>
    authority === undefined || ((compares || source === 'user') && checkSources.indexOf(source) <= authority);
  const passed = new Set(best.evidence?.results.filter((result) => result.status === 'pass').map(({ id }) => id));
  const first = candidate.evidence?.results.find(
    (result) => result.status === 'fail' && passed.has(result.id) && counts(result),
  );
  return first ? ` ("${first.title}" passed before)` : '';
}

/** The requirement's words that named a function or a command in the code before, and are nowhere in it now. */
function removedFeatures(requirement: string, before: Files, after: Files): string[] {
  const oldCode = [...before.values()].join('\n');
  const defined = oldCode.match(/(?<=\b(?:def|function|class) +)\w+/g) ?? [];
  const commands = requirement.match(/(?<=`)[a-z][\w-]*(?=[` ])/g)?.filter((word) => quotes(oldCode, word)) ?? [];
  const [asked, remaining] = [wordsOf(requirement), wordsOf([...after].flat().join('\n'))];
  const stated =
    splitParts(requirement)
      .join('\n')
      .match(/(?<=[`"])[^`"\n]{4,60}(?=[`"])|(?<![\w.])[1-9]\d+(?!\w)/g) ?? [];
  const holds = (code: string, text: string): boolean =>
    /^\d+$/.test(text) ? new RegExp(`\\b${text}\\b`).test(code) : quotes(code, text);
  const dropped = stated.filter(
    (text) => holds(oldCode, text) && ![...after.values()].some((code) => code.includes(text)),
  );
  const features = [...new Set([...defined, ...commands])].filter((name) => {
    const words = [...wordsOf(name)].filter((word) => word !== 'main');
    return words.every((word) => asked.has(word)) && words.some((word) => !remaining.has(word));
  });
  return [...new Set([...features, ...dropped])];
}

function quotes(code: string, word: string): boolean {
  return code.includes(`"${word}"`) || code.includes(`'${word}'`);
}

function wordsOf(text: string): Set<string> {
  const spaced = text.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase();
  return new Set(spaced.match(/\p{L}{3,}/gu));
}

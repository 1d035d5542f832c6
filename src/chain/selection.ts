import type { Files } from '../core/snapshot.js';
import { compareEvidence } from '../proof/compare.js';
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
  if (revisesBest && confirmed(candidate) <= confirmed(best)) {
    const { read } = context.effects.workspace;
    const lost = removedFeatures(context.task.requirement, await read(best.snapshot), await read(candidate.snapshot));
    if (lost.length > 0) {
      return { kept: false, undo: true, reason: `it removes ${lost.join(', ')}, which the requirement asks for` };
    }
  }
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

function broken(candidate: Candidate, best: Candidate): string {
  const passed = new Set(best.evidence?.results.filter((result) => result.status === 'pass').map(({ id }) => id));
  const first = candidate.evidence?.results.find((result) => result.status === 'fail' && passed.has(result.id));
  return first ? ` ("${first.title}" passed before)` : '';
}

/** The requirement's words that named a function or a command in the code before, and are nowhere in it now. */
function removedFeatures(requirement: string, before: Files, after: Files): string[] {
  const oldCode = [...before.values()].join('\n');
  const defined = oldCode.match(/(?<=\b(?:def|function|class) +)\w+/g) ?? [];
  const commands = requirement.match(/(?<=`)[a-z][\w-]*(?=[` ])/g)?.filter((word) => quotes(oldCode, word)) ?? [];
  const [asked, remaining] = [wordsOf(requirement), wordsOf([...after].flat().join('\n'))];
  return [...new Set([...defined, ...commands])].filter((name) => {
    const words = [...wordsOf(name)].filter((word) => word !== 'main');
    return words.every((word) => asked.has(word)) && words.some((word) => !remaining.has(word));
  });
}

function quotes(code: string, word: string): boolean {
  return code.includes(`"${word}"`) || code.includes(`'${word}'`);
}

function wordsOf(text: string): Set<string> {
  const spaced = text.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase();
  return new Set(spaced.match(/\p{L}{3,}/gu));
}

import type { Target } from '../core/task.js';
import { asArguments } from './pairs.js';
import { exercises, launchLine } from './shell.js';
import type { Traits } from './traits.js';
import type { Entry } from './transcript.js';

const claim =
  /`([^`]+)`,? (?:which )?(?:(?:should|must|will) )?(?:prints?|outputs?|gives?|shows?|returns?|->|→|=>)(?: exactly)?:? `([^`]+)`(?:,? and exits?(?: with)?(?: code| status)? (\d+))?/g;
/** The only words that may stand around the claims: any others may be a condition, or more of the output. */
const filler =
  /^(?:[\s,;:.()*-]|\b(?:for example|for instance|examples?|e\.g|so|thus|running|run|calling|and|while|but|to (?:stdout|standard output))\b)*$/i;

/** Examples such as "`python main.py 3 4` prints `7`" in one sentence, each as a short transcript. */
export function findClaims(sentence: string, target: Target, traits: Traits): Entry[][] {
  const cue = sentence.search(/\b(?:for example|for instance|e\.g\.|example:)/i);
  const text = sentence.slice(Math.max(cue, 0));
  if (text.length > 2000 || !filler.test(text.replace(claim, ' '))) return [];
  return [...text.matchAll(claim)].flatMap(([, typed = '', output = '', exit]) => {
    const line = typed.replace(/^\$ /, '');
    const launch = cue >= 0 && !traits.readsStdin && target.kind === 'command' ? launchLine(target) : undefined;
    const command = exercises(line, target) ? line : launch && asArguments(line, launch, traits)?.command;
    if (!command || output.includes('\\n') || hasSlot(line, output, target)) return [];
    return [[{ command, output: [output] }, ...(exit ? [{ command: 'echo $?', output: [exit] }] : [])]];
  });
}

/** In prose, a capital word on both sides (`greet WHO` prints `Hi WHO`) or a lone letter stands for a value. */
function hasSlot(command: string, output: string, target: Target): boolean {
  if (/\.\w+(?: [a-z])+$/.test(command) && /\b[a-z]\b|^(?:the|its|their) /.test(output)) return true;
  const capitals = (text: string): string[] => text.match(/\b[A-Z]+\b/g) ?? [];
  const given = capitals(command.slice(command.indexOf(target.entry) + 1).replace(/'[^']*'|"[^"]*"/g, ''));
  return capitals(output).some((word) => given.includes(word) || (/^[NXY]$/.test(word) && output !== word));
}

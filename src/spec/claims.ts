import type { Target } from '../core/task.js';
import { asArguments, type Candidate, unknownInput } from './pairs.js';
import { exercises, launchLine } from './shell.js';
import type { Traits } from './traits.js';
import { isTemplateCommand } from './transcript.js';

const verb =
  '(?:(?:should|must|will) )?(?:still |now )?(?:prints?|outputs?|gives?|shows?|returns?|->|→|=>)(?: exactly)?:?';
const result = '`([^`]+)`|"([^"]+)"|(-?\\d+(?:\\.\\d+)?)(?![\\w%-])';
const bareCommand = String.raw`\b(?:python3?|node) [\w./-]+(?: [\w.=+/-]+)*?`;
const claim = new RegExp(
  String.raw`(?:\x60([^\x60]+)\x60|(${bareCommand})),? (?:which |it )?${verb} (?:${result})(?:,? and exits?(?: with)?(?: code| status)? (\d+))?`,
  'g',
);
/** The only words that may stand around the claims: any others may be a condition, or more of the output. */
const filler =
  /^(?:[\s,;:.()*-]|\b(?:for (?:example|instance)|examples?|e\.g|so|thus|running|(?:when|if) (?:i|you) run|run|and nothing else|calling|and|while|but|as (?:before|now|today)|to (?:stdout|standard output))\b)*$/i;
const cue = /\b(?:for example|for instance|e\.g\.|example:)/i;
/** A result that is spelt out, after something that it could be the result of. */
const statesResult = new RegExp(String.raw`[\d\x60"].*\b${verb} (?:${result})`);

/** The calls and their results that a sentence gives, such as "`add(3, 4)` returns `7`", if it holds nothing else. */
export function plainClaims(sentence: string): { typed: string; output: string; exit?: string }[] {
  const text = sentence.slice(Math.max(sentence.search(cue), 0));
  if (text.length > 2000 || !filler.test(text.replace(claim, ' '))) return [];
  return [...text.matchAll(claim)].map(([, code, bare, ...rest]) => ({
    typed: (code ?? bare ?? '').replace(/^\$ /, ''),
    output: rest[0] ?? rest[1] ?? rest[2] ?? '',
    exit: rest[3],
  }));
}

/** Examples such as "`python main.py 3 4` prints `7`" in one sentence, each as a short transcript. */
export function findClaims(quote: string, target: Target, traits: Traits): Candidate[] {
  const claims = plainClaims(quote);
  const announced = cue.test(quote);
  if (claims.length === 0) {
    const text = quote.slice(Math.max(quote.search(cue), 0)).slice(0, 2000);
    const isMeant =
      (announced || /\b(?:should|given)\b/i.test(text)) &&
      statesResult.test(text) &&
      !isTemplateCommand(text.replace(/<-|->/g, ''), []);
    // A rule such as "for 0 it should print 1" reads like an example, and is a part.
    const isRun = [...text.matchAll(/`([^`]+)`/g)].some(([, code = '']) => exercises(code, target));
    return isMeant
      ? [
          {
            quote,
            reason: 'it is not in a form that can be read without a model',
            ...(!isRun && !/\d/.test(text) && { illustrates: true }),
          },
        ]
      : [];
  }
  return claims.flatMap(({ typed, output, exit }): Candidate[] => {
    if (hasSlot(typed, output, target) || isTemplateCommand(typed, typed.split(' '))) return [];
    const launch =
      traits.takesArguments && !traits.readsStdin && target.kind === 'command' ? launchLine(target) : undefined;
    const command = exercises(typed, target) ? typed : launch && asArguments(typed, launch, traits)?.command;
    // Without a value, "`list` prints `empty`" may hold only at times.
    if (command !== typed && !announced && !/\d/.test(typed)) return [];
    if (!command) return [{ quote, reason: unknownInput }];
    if (output.includes('\\n')) return [{ quote, reason: 'its \\n may or may not be a line end' }];
    return [
      { quote, entries: [{ command, output: [output] }, ...(exit ? [{ command: 'echo $?', output: [exit] }] : [])] },
    ];
  });
}

/** In prose, a capital word on both sides (`greet WHO` prints `Hi WHO`) or a lone letter stands for a value. */
function hasSlot(command: string, output: string, target: Target): boolean {
  if (/\.\w+(?: [a-z])+$/.test(command) && /\b[a-z]\b|^(?:the|its|their) /.test(output)) return true;
  const capitals = (text: string): string[] => text.match(/\b[A-Z]+\b/g) ?? [];
  const given = capitals(command.slice(command.indexOf(target.entry) + 1).replace(/'[^']*'|"[^"]*"/g, ''));
  return capitals(output).some((word) => given.includes(word) || (/^[NXY]$/.test(word) && output !== word));
}

import type { Target } from '../core/task.js';
import { isJson } from '../core/text.js';
import { asText, type Block, withoutTrailingBlanks } from './blocks.js';
import { callsOf, exercises, launchLine } from './shell.js';
import type { Traits } from './traits.js';
import { type Entry, isTemplateOutput } from './transcript.js';

interface Field {
  side: 'input' | 'output' | 'arguments';
  lines: string[];
  /** Set as code, so it is a value and not a description of one. */
  marked: boolean;
  /** Something above calls it an example. */
  announced: boolean;
  /** Nothing but its own label stands between it and the field before. */
  follows: boolean;
}

export const fieldLabel =
  /^[\s#>*-]{0,8}(?:(?:example|sample|expected|test)(?: \d+)?:? )?(input|stdin|output|stdout|arguments|args)(?: \d+)?(?:\*\*)?(?::(?:\*\*)?|$)/i;
const standsForValue = /^(?:an? |the )?(?:name|text|word|sentence|value|result|answer|message|date|amount)s?$/i;
const describes =
  /\b(?:integers?|strings?|numbers?|lines?|separated|containing|list of|followed by|each|their|should|must|stdin|standard (?:in|out)put|files?|format(?:ted)?|none|nothing|empty)\b/i;

/** Input and output pairs, each as the one command that it stands for. */
export function findPairs(blocks: Block[], target: Target, traits: Traits): Entry[] {
  const fields = readFields(blocks);
  return fields.flatMap((output, index) => {
    const input = fields[index - 1];
    if (output.side !== 'output' || !output.follows || !input || input.side === 'output') return [];
    const before = input.follows ? fields[index - 2] : undefined;
    const given = before && before.side !== 'output' && before.side !== input.side ? [before, input] : [input];
    if (![...given, output].every((field) => isValue(field, traits))) return [];
    if (isTemplateOutput(input.lines, '') && !(traits.speaksJson && /^[[{]/.test(input.lines[0] ?? ''))) return [];
    const call = callFor(given, target, traits);
    return call ? [{ ...call, output: output.lines }] : [];
  });
}

function callFor(given: Field[], target: Target, traits: Traits): Omit<Entry, 'output'> | undefined {
  const input = given.find(({ side }) => side === 'input')?.lines;
  const args = given.find(({ side }) => side === 'arguments')?.lines.join(' ');
  const line = input?.length === 1 ? input[0]?.replace(/^\$ /, '') : undefined;
  if (line && exercises(line, target)) return { command: line };
  const launch = launchLine(target);
  if (!launch || (target.kind !== 'command' && target.kind !== 'interactive')) return undefined;
  const stdin = input && { stdin: asText(input) };
  if (args) return { command: `${launch} ${args}`, ...stdin };
  if (!traits.takesArguments) return { command: launch, ...stdin };
  return line && !traits.readsStdin ? asArguments(line, launch, traits) : undefined;
}

/** The text as the program's arguments, if it has as many plain words as the requirement counts. */
export function asArguments(text: string, launch: string, traits: Traits): { command: string } | undefined {
  const plain = /^[\w .:+/=@%-]+$/.test(text);
  const fits = plain && callsOf(`x ${text}`)[0]?.words.length === (traits.argumentCount ?? -1) + 1;
  return fits ? { command: `${launch} ${text}` } : undefined;
}

function isValue({ lines, marked, announced }: Field, traits: Traits): boolean {
  const text = lines.join('\n');
  if (text.trim() === '') return false;
  if (traits.speaksJson && isJson(text)) return true;
  // Quotes, `\n` and `x = 1` are notations for a value; whether they are typed too is anyone's guess.
  if (lines.length === 1 && (/^(["']).*\1$|\\n/.test(text) || (!marked && /^\w+ = /.test(text)))) return false;
  if (isFormula(text)) return false;
  if (marked) return true;
  if (standsForValue.test(text) || (/^[A-Z].* .*\.$/.test(text) && !announced)) return false;
  if (describes.test(text) || /`| \([a-z][^)]*\)$/.test(text)) return false;
  return announced || !/[a-z]{2,} [a-z]|^[a-z ]+$/i.test(text);
}

/** Such as `N M` above `a1 a2`, or a range of values. */
function isFormula(text: string): boolean {
  return /^[NMKQT](?: [A-Z]\b|\n| \(|$)|[<≤]=? ?[A-Za-z] ?[<≤]/.test(text);
}

function readFields(blocks: Block[]): Field[] {
  const fields: Field[] = [];
  let announced = false;
  let follows = false;
  for (const block of blocks) {
    const last = fields.at(-1);
    if (block.kind !== 'text' && !fieldLabel.test(block.lines[0] ?? '')) {
      if (last && follows && last.lines.length === 0) Object.assign(last, { lines: block.lines, marked: true });
      else follows = false;
      continue;
    }
    // `open` takes the lines under a label that has no value beside it.
    let open = follows && last?.lines.length === 0 ? last : undefined;
    for (const line of block.lines.flatMap(splitInlinePair)) {
      announced ||= /\b(?:examples?|samples?|for instance)\b[^.]{0,20}$|^\W{0,8}(?:example|sample) \w*put/i.test(line);
      const label = fieldLabel.exec(line);
      if (label) {
        const value = line.slice(label[0].length).trim();
        const code = /^`([^`]+)`[.,;]?$/.exec(value)?.[1];
        const side = /^arg/i.test(label[1] ?? '') ? 'arguments' : /in/i.test(label[1] ?? '') ? 'input' : 'output';
        const field: Field = { side, lines: value ? [code ?? value] : [], marked: !!code, announced, follows };
        fields.push(field);
        open = value ? undefined : field;
        follows = true;
      } else if (open && !/^(?:explanation|note|example)\b/i.test(line)) open.lines.push(line);
      else if (line.trim() !== '') {
        // A line straight under an inline output may be more of that output.
        const previous = fields.at(-1);
        const mayContinue = follows && block.lines[0] !== line && !/^(?:explanation|note|example)\b/i.test(line);
        if (previous && mayContinue && !previous.marked) previous.lines = [];
        open = undefined;
        follows = false;
      }
    }
  }
  return fields.map((field) => ({ ...field, lines: withoutTrailingBlanks(field.lines) }));
}

function splitInlinePair(line: string): string[] {
  const at = /^[\s*-]{0,8}(?:example:? )?input:/i.test(line) ? line.search(/ (?:\*\*)?(?:expected )?output:/i) : -1;
  return at < 0 ? [line] : [line.slice(0, at).replace(/(?:,|;| ->| →| =>)$/, ''), line.slice(at + 1)];
}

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

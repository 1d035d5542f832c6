import { sentencesOf } from './blocks.js';
import { dataFile } from './transcript.js';

/** What a requirement's prose says about the things that an example's output can depend on. */
export interface Traits {
  readsStdin: boolean;
  takesArguments: boolean;
  /** Where the prose counts them. */
  argumentCount: number | undefined;
  /** It reads a file or folder that has to be there beforehand. */
  readsFiles: boolean;
  namesFolders: boolean;
  /** One run depends on earlier ones. */
  keepsState: boolean;
  /** The prose says so outright, and does not just name a store. */
  remembers: boolean;
  /** Chance, the clock or the network decide the output, so an example only illustrates it. */
  varies: boolean;
  speaksJson: boolean;
  /** The sentences that send something to standard error. */
  onStderr: string[];
  namesStdout: boolean;
}

const counts = ['one', 'two', 'three', 'four', 'five'];
const makesFile = /\b(?:writes?|written|writing|sav\w+|stor\w+|keep\w*|kept|creat\w+|append\w*|export\w*|produc\w+)\b/i;

export function traitsOf(prose: string, entry: string): Traits {
  const sentences = prose.split('\n\n').flatMap((paragraph) => sentencesOf(paragraph.replaceAll('\n', ' ')));
  const plain = sentences.map((sentence) => sentence.replace(/`[^`]*`/g, (code) => (/\s/.test(code) ? '``' : code)));
  const says = (pattern: RegExp): boolean => plain.some((sentence) => pattern.test(sentence));
  const counted = /\b(one|two|three|four|five)\b(?: [\w-]+){0,2} arguments?\b/i.exec(prose)?.[1]?.toLowerCase();
  const single = says(/\b(?:its|an|the)(?: only| single)? argument\b/i) && !says(/\barguments\b/i);
  const remembers = says(/\b(?:persist\w*|between (?:runs|calls|invocations|commands)|across runs)\b/i);
  return {
    readsStdin: says(
      /\b(?:standard input|stdin|piped|entrada (?:estándar|padrão)|standardeingabe|entrée standard)\b|标准输入|標準入力/i,
    ),
    takesArguments:
      says(
        /(?<!\b(?:no|without|optional) (?:command[- ]line )?)\b(?:argument(?:s|os?|en?)?|args|argv|parameters?)\b|参数|引数|аргумент/i,
      ) ||
      says(/\b(?:on|from) the command line\b/i) ||
      prose
        .split(`${entry} `)
        .slice(1)
        .some((after) => /^(?:[a-z-]+ )?(?:[A-Z]{2,}\b|[A-Z][ `]|<\w)[^`\n]{0,80}`/.test(after)),
    argumentCount: counted ? counts.indexOf(counted) + 1 : single ? 1 : undefined,
    readsFiles: plain.some((sentence) => needsFile(sentence, entry)),
    namesFolders: says(
      /folder|director(?:y|ies|io)|carpeta|ordner|verzeichnis|dossier|répertoire|папк|文件夹|目录|フォルダ/i,
    ),
    remembers,
    keepsState:
      remembers ||
      says(
        /\b(?:sqlite|database|(?:keep|sav|stor|remember)\w*\b[^.]{0,60}\b(?:file|state|disk|\w+\.(?:json|txt|csv|db)))\b/i,
      ),
    varies:
      (says(/\b(?:random|shuffl|zuf[aä]ll|al[eé]ato)|随机|ランダム|случайн/i) && !/\bseed/i.test(prose)) ||
      says(
        /\b(?:current (?:date|time|year|weather)|(?<!(?:takes|gets|given) )today's date|(?:from|until|since) (?:today|now)|downloads|fetches|(?:generat\w+|prints? an? (?:new|fresh))(?: \w+){0,3} (?:passwords?|tokens?|uuids?)|rolls? (?:\w+ )?(?:die|dice))\b/i,
      ),
    speaksJson: says(/\bJSON\b/),
    onStderr: sentences.filter((sentence) => /\b(?:stderr|standard error)\b/i.test(sentence)),
    namesStdout: says(/\b(?:stdout|standard output)\b/i),
  };
}

function needsFile(sentence: string, entry: string): boolean {
  // What an example's command prints may look like a file's name.
  const rest = sentence.replace(
    /^(?:please )?(?:write|create)\b|(?<=`` (?:should )?(?:print|output|give)s? )`[^`]*`/gi,
    '',
  );
  const takesOne = /\b(?:in|of|from) (?:an?|the)(?: \w+)? (?:file|folder|directory)\b/i.test(
    rest.replace(/\bcurrent \w+/g, ''),
  );
  const namesOne = rest
    .split(/[\s`"',:;()]+/)
    .map((word) => word.replace(/\.$/, ''))
    .some(
      (word) => word !== entry && dataFile.test(word) && !/\.(?:py|js)$|^(?:package|requirements|readme)\./i.test(word),
    );
  if (/\b(?:reads?|scans?|walks?|opens?|loads?)(?: [\w-]+){0,4} (?:files?|folder|directory)\b/i.test(rest)) return true;
  return (
    (namesOne ||
      takesOne ||
      /\b(?:file ?name|(?:name|path) of (?:a|the) (?:\w+ )?(?:file|folder|directory))\b/i.test(rest)) &&
    !makesFile.test(rest)
  );
}

export const readingCommand = /^(?:list|ls|show|status|report|summary|total|get|done|remove|delete|search|history)$/;

/** One command that adds and another that reads imply a store, even where the prose names none. */
export function hasStoreCommands(requirement: string, entry: string): boolean {
  const marked = requirement.replaceAll(`${entry} `, '`');
  const commands = [...marked.matchAll(/`(?:--)?([a-z]+)\b/g)].map(([, word = '']) => word);
  return (
    commands.some((word) => /^(?:add|new|create|insert|set|put|record|log)$/.test(word)) &&
    commands.some((word) => readingCommand.test(word))
  );
}

import { languages } from '../../toolchains/index.js';

/** Extensions by the fence tags that go with them. */
const sourceTags: Record<string, string> = Object.assign({}, ...languages.map(({ tags }) => tags));
const otherTags: Record<string, string> = {
  'md markdown': 'markdown md',
  'sh bash': 'sh bash shell zsh',
  'yml yaml': 'yaml yml',
  'json jsonl': 'json jsonc jsonl',
  'txt rst csv tsv toml ini cfg conf env xml svg sql bat ps1 lock cases': '',
};

function byExtension(table: Record<string, string>): [string, string[]][] {
  return Object.entries(table).flatMap(([extensions, tags]) =>
    extensions.split(' ').map((extension): [string, string[]] => [extension, [extension, ...tags.split(' ')]]),
  );
}

const sources = new Map(byExtension(sourceTags));
const known = new Map([...sources, ...byExtension(otherTags)]);
const bareNames = /^(?:(?:Docker|Make|Proc|Gem|Rake|Pip|Just|Container)file(?:\.\w+)?|makefile|LICENSE|FILENAME)$/;
const productNames = /^(?:Node|Vue|React|Next|Nuxt|Express|Three|Chart|D3|Angular)\.js$|^node\.js$/;
const memberNames = /^(?:process\.env|(?:self|this|res|response|request)\.(?:json|env|lock|[ch]))$/;
const longestLabel = 400;

export function baseName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
}

export function extensionOf(path: string): string {
  const base = baseName(path);
  return base.includes('.') ? base.slice(base.lastIndexOf('.') + 1).toLowerCase() : '';
}

export function isSource(path: string): boolean {
  return sources.has(extensionOf(path));
}

export function isMarkdown(path: string): boolean {
  return ['md', 'markdown'].includes(extensionOf(path));
}

export function isSourceTag(tag: string): boolean {
  return tag !== 'xml' && [...sources.values()].some((tags) => tags.includes(tag));
}

export function isPlainTag(tag: string): boolean {
  return ['', 'text', 'txt', 'plain', 'plaintext', 'code', 'language'].includes(tag);
}

export function isShellTag(tag: string): boolean {
  return ['bash', 'sh', 'shell', 'zsh', 'cmd', 'powershell', 'console', 'terminal', 'output'].includes(tag);
}

/** Whether a block with this fence tag can hold this file. */
export function tagFits(tag: string, path: string): boolean {
  return isPlainTag(tag) || (known.get(extensionOf(path))?.includes(tag) ?? tag === baseName(path).toLowerCase());
}

/** True of `ui/app.js`, `Dockerfile` and `.gitignore`; false of `3.9`, `os.path`, `Node.js` and URLs. */
export function isFileName(word: string): boolean {
  if (!looksLikePath(word)) return false;
  const base = baseName(word);
  if (bareNames.test(base) || /^\.(?:\w*(?:ignore|rc|config|attributes|keep)|env)\b/.test(base)) return true;
  return known.has(extensionOf(word)) && base.lastIndexOf('.') > 0 && !memberNames.test(word);
}

function looksLikePath(word: string): boolean {
  // Routers give folders and files names such as `(shop)`, `[id]` and `$slug`.
  const plain = word.replace(word.includes('/') ? /[(){}$=,%&']/g : /(?<=\w)[&'](?=\w)/g, '');
  return (
    /^(?:[A-Za-z]:)?[\p{L}\p{M}\p{N}_.@+~/\\[\]-]+$/u.test(plain) &&
    !productNames.test(word) &&
    !/^www\.|[./]$/.test(word)
  );
}

export const shellCommand =
  /^(?:[$>] |>>> |(?:python3?|pip3?|node|npm|npx|pytest|cd|mkdir|git|sudo|cat|bash|sh) (?![=(])|\.\/\w|Traceback |[├└])/;

/** What may stand around a name, outermost first. What `quotes` leaves may hold spaces, and what `declares` leaves may be any word. */
const decorations: { around: RegExp; quotes?: true; declares?: true; remark?: true }[] = [
  { around: /^(?:#+(?![#\d]) ?|[>*+•-] |[=-]{2,}|(?:step )?\d+[.):] |\p{Extended_Pictographic}\uFE0F?)(.+)/iu },
  { around: /^(.+?)(?:[:：.]| ?[=#-]{2,})$/ },
  { around: /^`([^`]+)`$/, quotes: true },
  { around: /^\[(.+)\]\([^)]*\)$/ },
  { around: /^(?:\[(.+)\]|\((.+)\)|<(.+)>|[*"'“‘](.+)[*"'”’]|__(.+)__)$/ },
  {
    around: /^(?:(?!(?:to|in|of|from) )\w+ ){0,2}(?:file(?: ?name| ?path)?|path|module)(?: \d+)? ?:(.+)/i,
    quotes: true,
    declares: true,
  },
  { around: /^(?:New file|New(?=:| `)|Updated|Fixed|Modified|Corrected|Revised|File)(?: file)?:? (.+)/ },
  { around: /^(.+?)(?: \(.*\)$|: | [-–—] (?!\S+\.\w+$))/, remark: true },
];

/**
 * The path on a line that is only a label, such as `### 1. **File: main.py** (updated)`. A path is never cut to its
 * last word, and one of `known` is taken as it stands, whatever characters it holds.
 */
export function labelName(line: string, known?: ReadonlySet<string>): string | undefined {
  if (line.length > longestLabel) return undefined;
  let label = line.replaceAll('**', '').replaceAll('\\_', '_').trim();
  const met: (typeof decorations)[number][] = [];
  const had = (trait: 'quotes' | 'declares' | 'remark'): boolean => met.some((decoration) => decoration[trait]);
  while (!known?.has(label.replace(/^\.\//, ''))) {
    const decoration = decorations.find(({ around }) => around.test(label));
    if (!decoration) {
      const isDeclared = /^\W*(?:file|path)/i.test(line) && had('declares') && /^[^\s`]+$/.test(label);
      return (had('remark') ? isFileName(label) : isDeclared || isNewPath(label, had('quotes'), known))
        ? label
        : undefined;
    }
    label = (decoration.around.exec(label) ?? []).slice(1).join('').trim();
    met.push(decoration);
  }
  // A plain word such as `build` is as likely the title of a section.
  const isTitle = had('remark') || (/^(?:#|\d+[.)] )/.test(line) && !had('quotes') && label !== line.trim());
  return isTitle && !/[./]/.test(label) && !isFileName(label) ? undefined : label;
}

/** Standing alone above a fence, a word needs little to be a name. Several words may be a short sentence. */
function isNewPath(label: string, quoted: boolean, known?: ReadonlySet<string>): boolean {
  const words = label.split(' ');
  if (words.length === 1) {
    const plausible = looksLikePath(label) && /\.[a-z][a-z\d]*$|[/\\][\w.-]+$/.test(label) && /\p{L}/u.test(label);
    return isFileName(label) || (plausible && !/^[A-Z]\w*\/[A-Z]\w*$/.test(label));
  }
  if (words.length > 5 || shellCommand.test(label) || !isFileName(label.replace(/[ ()]/g, '_'))) return false;
  if (words.slice(0, -1).some(isFileName)) return false;
  const sentence =
    /^(?:(?!New |Old |My )\p{Lu}[^/]* |(?:and|in|for|the|then|to) )/u.test(label) && !/^\S*\//.test(label);
  return quoted || !(sentence || known?.has(words.at(-1) ?? ''));
}

/** The name in a fence's tag: `main.py`, `python:main.py`, `python title="main.py"`. */
export function tagName(info: string, known?: ReadonlySet<string>): string | undefined {
  const short = info.slice(0, longestLabel);
  const [, quoted, plain] = /\b(?:title|file(?:name)?|name|path)=(?:["']([^"']+)|([^\s,}]+))/.exec(short) ?? [];
  const afterLanguage = /^[\w+#]{2,}[: ](.+)/.exec(short)?.[1];
  if (known?.has(short) && /\W/.test(short)) return short;
  const name = labelName(
    quoted ?? plain ?? afterLanguage ?? short,
    quoted || plain || afterLanguage ? known : undefined,
  );
  return name === 'makefile' ? undefined : name;
}

/** The name in a comment that holds nothing else. */
export function commentName(line: string, known?: ReadonlySet<string>): string | undefined {
  const inner = /^(?:#|\/\/|--|\/\*+|<!--|;)(?!!)(.*?)(?:\*\/|-->)?$/.exec(line.slice(0, longestLabel).trim())?.[1];
  const name = inner === undefined ? undefined : labelName(inner, known);
  if (!name) return undefined;
  return isFileName(name) || (known?.has(name) ? /[./]/.test(name) : /^\S+\/\S+$/.test(name)) ? name : undefined;
}

/** The file names that a sentence mentions. */
export function mentionedNames(line: string): string[] {
  const words = line.slice(-longestLabel).match(/`[^`]+`|[^\s`]+/g) ?? [];
  const names = words.flatMap((word) => {
    if (word.startsWith('`')) return labelName(word) ?? [];
    return word.replace(/^[*"'“‘(<]+|(?:['’]s)?[*"'”’)>:,;.!?]*$/g, '');
  });
  return [...new Set(names.filter((name) => name !== 'FILENAME' && isFileName(name.replaceAll(' ', '_'))))];
}

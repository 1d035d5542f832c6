/** Extensions by the fence tags that go with them. */
const sourceTags: Record<string, string> = {
  'py pyw pyi': 'python python3 py py3',
  'js mjs cjs jsx ts tsx mts cts': 'javascript js mjs node nodejs jsx typescript ts tsx',
  'html htm vue svelte': 'html htm xml vue svelte',
  'css scss': 'css scss',
  'c h cc cpp hpp': 'c h cpp c++',
  java: 'java',
  go: 'go golang',
  rs: 'rust rs',
  rb: 'ruby rb',
  php: 'php',
};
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
  return (
    /^(?:[A-Za-z]:)?[\p{L}\p{N}_.@+~/\\[\]-]+$/u.test(word) && !productNames.test(word) && !/^www\.|[./]$/.test(word)
  );
}

/** Standing alone above a fence, a word needs less to be a name: any extension, or a folder. */
function asName(word: string): string | undefined {
  const plausible = looksLikePath(word) && /\.[a-z][a-z\d]*$|[/\\][\w.-]+$/.test(word) && /\p{L}/u.test(word);
  return isFileName(word) || (plausible && !/^[A-Z]\w*\/[A-Z]\w*$/.test(word)) ? word : undefined;
}

/** Takes off the marks around a word. Underscores stay, for `__init__.py`. */
function bare(word: string): string {
  const inner = word.replace(/^[`*"'“‘(<]+/, '').replace(/[`*"'”’)>:,;.!?]+$/, '');
  return (/^\[(.*)\]$/.exec(inner)?.[1] ?? inner).replaceAll('\\_', '_').replace(/^`|`$/g, '');
}

/** The name on a line that is only a label, such as `### 1. **File: main.py** (updated)`. */
export function labelName(line: string): string | undefined {
  if (line.length > longestLabel) return undefined;
  const label = line
    .replace(/\]\([^)]*\)/, ']')
    .replace(/\*\*|\p{Extended_Pictographic}\uFE0F?/gu, '')
    .replace(/^[\s#>*=-]+/, '')
    .replace(/^(?:step )?\d+[.):]\s+/i, '')
    .replace(/^\[?(?:(?:new|updated|fixed|modified) )?(?:file ?name|file ?path|file|path)(?: \d+)?(?: ?: ?| )/i, '')
    .trim();
  const quoted = /^`([^`]+\.\w+)`:?$/.exec(label)?.[1];
  if (quoted && /^[\w-]+\/[\w/-]* [\w ./-]+$/.test(quoted)) return quoted;
  const [, word = '', rest = ''] = /^(\S+)(.*)$/.exec(label) ?? [];
  if (rest.trim() === '' || /^ [-=#]+$/.test(rest)) return asName(bare(word.replace(/^([^[]*)\]$/, '$1')));
  const remark = /^\s+(?:\(.*\):?$|[-–—] )/.test(rest) || word.endsWith(':');
  return remark && isFileName(bare(word)) ? bare(word) : undefined;
}

/** The name in a fence's tag: `main.py`, `python:main.py`, `python title="main.py"`. */
export function tagName(info: string): string | undefined {
  return info
    .slice(0, longestLabel)
    .split(/[\s={},]+|(?<=\w\w):/)
    .map(bare)
    .find((word) => word !== 'makefile' && asName(word));
}

/** The name in a comment that holds nothing else. */
export function commentName(line: string): string | undefined {
  const inner = /^(?:#|\/\/|--|\/\*+|<!--|;)(?!!)(.*?)(?:\*\/|-->)?$/.exec(line.slice(0, longestLabel).trim())?.[1];
  const name = inner === undefined ? undefined : labelName(inner);
  return name && (isFileName(name) || name.includes('/')) ? name : undefined;
}

/** The file names that a sentence mentions. */
export function mentionedNames(line: string): string[] {
  const words = line.slice(-longestLabel).split(/\s+/);
  return [...new Set(words.map((word) => bare(word.replace(/['’]s$/, ''))).filter(isFileName))];
}

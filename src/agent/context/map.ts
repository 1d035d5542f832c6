import type { Files } from '../../core/snapshot.js';
import { languageOfPath } from '../../toolchains/index.js';

/** Patterns, not parsers: they serve every language, and 10,000 files leave no time to parse. */
const definitions = [
  /\b(?:def|class|function\*?|func|fn|fun|interface|struct|enum|trait|module|type) +(?:\([^)]{0,80}\) *)?([A-Za-z_$][\w$]*)(?= *[(:<{=[]| +(?:extends|implements|struct|interface)\b|$)/,
  /^(?:export +)?(?:const|let|var) +([A-Za-z_$][\w$]*) *[=:](?! *require\()/,
  /^([A-Z][A-Z\d_]+) *[=:]/,
  /^\s*[\w$.]{1,80}\.([A-Za-z_$][\w$]*) *= *(?:async +)?(?:function\b|\()/,
  /^\s+(?:[\w<>[\]]{1,40} ){0,4}(?!(?:if|for|while|switch|catch|return|function)\b)([A-Za-z_$][\w$]*) ?\([^;]*\)[^;()]{0,80}\{$/,
];
const longestLine = 200;
const mostSymbols = 12;

export function symbolsOf(path: string, text: string): { name: string; line: number }[] {
  if (!languageOfPath(path)) return [];
  return text.split('\n').flatMap((content, index) => {
    if (
      content.length > longestLine ||
      /^\s*(?:#|\/\/|\*|(?:\} else )?(?:if|for|while|switch|return|defer|go)\b.*\{$)/.test(content)
    )
      return [];
    const name = definitions.reduce<string | undefined>(
      (found, pattern) => found ?? pattern.exec(content)?.[1],
      undefined,
    );
    return name ? [{ name, line: index + 1 }] : [];
  });
}

/** A line for each of these files, with what it defines, for as many as fit. */
export function renderMap(files: Files, paths: Iterable<string>, maxChars: number): string {
  let map = '';
  for (const path of paths) {
    const names = [...new Set(symbolsOf(path, files.get(path) ?? '').map(({ name }) => name))];
    const listed = [...names.slice(0, mostSymbols), ...(names.length > mostSymbols ? ['…'] : [])].join(', ');
    const line = `${path}${listed && `: ${listed}`}\n`;
    if (map.length + line.length > maxChars) return `${map}and more`;
    map += line;
  }
  return map.trimEnd();
}

export function isTestPath(path: string): boolean {
  const anyLanguage =
    /(?:^|\/)(?:(?:tests?|__tests__|__snapshots__|testdata)\/|(?:\.?pytest\.ini|tox\.ini|\.mocharc[.\w]*|jest\.config\.json)$)/;
  return anyLanguage.test(path) || (languageOfPath(path)?.isTest(path) ?? false);
}

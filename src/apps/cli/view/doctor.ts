import type { Diagnosis, Item } from '../../doctor.js';
import { indent, type Mark, mark, plural } from './format.js';
import { oneLine, type Style, safe } from './style.js';

const looks: Record<Item['status'], Mark> = { ok: 'good', warning: 'doubt', problem: 'bad' };

export function diagnosisText({ ok, checks }: Diagnosis, style: Style): string {
  const width = Math.max(...checks.map(({ name }) => name.length));
  const lines = checks.map(({ name, status, detail, hint }) => {
    const cure = hint ? `\n${indent(style.cyan(safe(hint)), width + 4)}` : '';
    return `${mark(looks[status], style)} ${style.bold(safe(name).padEnd(width))}  ${oneLine(detail)}${cure}`;
  });
  const problems = checks.filter(({ status }) => status === 'problem').length;
  const ending = ok ? style.green('Ready to build.') : style.red(`${plural(problems, 'problem')} to cure first.`);
  return `${lines.join('\n')}\n\n${ending}`;
}

import type { ConfidenceMap, Doubt } from '../../../confidence/lines.js';
import { fit } from './format.js';
import { oneLine, type Style, safe } from './style.js';

/** Characters shown on either side of the doubtful token. */
const around = 50;
const lineColumns = 200;
/** A rival with less than this share of the chosen token's probability was not nearly written. */
const near = 0.1;

const percent = (probability: number): string => (probability < 0.005 ? '<1%' : `${Math.round(probability * 100)}%`);
const quoted = (token: string): string =>
  token.trim() ? `\`${oneLine(token)}\`` : token.includes('\n') ? 'a line break' : 'a space';

/** The lines most worth a review, with what the model nearly wrote there. */
export function doubtLines(doubts: Doubt[], style: Style): string[] {
  return doubts.map(({ path, line, text, confidence, start, end, alternatives }) => {
    const before = `${start > around ? '…' : ''}${text.slice(Math.max(0, start - around), start)}`;
    const after = `${text.slice(end, end + around)}${text.length > end + around ? '…' : ''}`;
    const code = safe(before + text.slice(start, end) + after).trim();
    const rivals = alternatives
      .filter(({ probability }) => probability >= confidence * near)
      .map((rival) => `${quoted(rival.text)} (${percent(rival.probability)})`);
    const nearly = rivals.length > 0 ? `; it nearly wrote ${rivals.join(' or ')}` : '';
    const doubt = `${percent(confidence)} sure of ${quoted(text.slice(start, end))}${nearly}`;
    return `${style.cyan(`${oneLine(path)}:${line}`)}  ${code}\n    ${style.dim(doubt)}`;
  });
}

/** Every file, with each line's confidence in the margin. */
export function confidenceText({ files, measured, review }: ConfidenceMap, style: Style): string {
  if (!measured) return 'Confidence is unmeasured: this run has no code with token probabilities.';
  const listings = files.map(({ path, lines }) => {
    const rows = lines.map(({ text, confidence }, index) => {
      const flagged = review.some((doubt) => doubt.path === path && doubt.line === index + 1);
      const figure = text.trim() === '' ? '' : confidence === null ? '-' : percent(confidence);
      const margin = `${String(index + 1).padStart(5)} ${figure.padStart(4)} ${flagged ? '!' : ' '}`;
      return `${style[flagged ? 'yellow' : 'dim'](margin)} ${fit(safe(text.slice(0, 2 * lineColumns)), lineColumns)}`;
    });
    return [style.bold(oneLine(path)), ...rows].join('\n');
  });
  return [
    ...listings,
    ...doubtLines(review, style),
    style.dim('Each figure is that of the least sure token in the line. "-" is unmeasured.'),
  ].join('\n\n');
}

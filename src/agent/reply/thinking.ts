import { visibleRanges } from '../../core/thinking.js';
import { type Line, splitLines } from './lines.js';

export function visibleLines(text: string): Line[] {
  return visibleRanges(text).flatMap(([start, end]) => splitLines(text.slice(start, end), start));
}

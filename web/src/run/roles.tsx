import { User } from 'lucide-react';
import type { CSSProperties, ReactNode } from 'react';

/** The shipped roles keep their colours from run to run; any other gets one from its name. */
const hues: [RegExp, number][] = [
  [/executive/i, 330],
  [/technology|architect/i, 295],
  [/programmer/i, 255],
  [/review/i, 15],
  [/test/i, 200],
  [/product/i, 120],
];

export function roleStyle(role: string): CSSProperties {
  const hue =
    hues.find(([name]) => name.test(role))?.[1] ?? [...role].reduce((sum, char) => sum + char.charCodeAt(0) * 47, 0);
  return { '--hue': hue % 360 } as CSSProperties;
}

export function Avatar({ of }: { of: string }): ReactNode {
  const words = of.split(' ');
  const initials = words.length > 1 ? words.map((word) => [...word][0]).slice(0, 3) : [...of].slice(0, 2);
  return (
    <span className="avatar role" style={roleStyle(of)} aria-hidden="true">
      {of === 'You' ? <User /> : initials.join('')}
    </span>
  );
}

import { type ReactNode, useEffect, useMemo, useState } from 'react';
import { plural } from '../format.js';
import { Some } from '../ui/more.js';
import { type Piece, plain } from './pieces.js';

const foldedLines = 9;

export function Pieces({ of }: { of: Piece[] }): ReactNode {
  return of.map(({ at, text, kind }) => (
    <span key={at} className={kind}>
      {text}
    </span>
  ));
}

type Highlight = (text: string, language: string) => Piece[][];
let loaded: Highlight | undefined;

/** Setting up the grammars takes longer than drawing a page, so the first code is shown plain until they are ready. */
function useHighlight(): Highlight {
  const [highlight, setHighlight] = useState<Highlight>(() => loaded ?? plain);
  useEffect(() => {
    import('./highlight.js').then((module) => {
      loaded = module.highlight;
      setHighlight(() => module.highlight);
    });
  }, []);
  return highlight;
}

export function useLines(text: string, language: string): { number: number; pieces: Piece[] }[] {
  const highlight = useHighlight();
  return useMemo(
    () => highlight(text.replace(/\r?\n$/, ''), language).map((pieces, index) => ({ number: index + 1, pieces })),
    [highlight, text, language],
  );
}

/** Code within a reply. A long block is folded, unless it is `whole`. */
export function Snippet({ text, language, whole }: { text: string; language: string; whole?: boolean }): ReactNode {
  const [opened, setOpened] = useState(false);
  const all = text.split('\n');
  const folded = !whole && !opened && all.length > foldedLines + 2;
  const lines = useLines(folded ? all.slice(0, foldedLines).join('\n') : text, language);
  return (
    <div className="snippet">
      <pre>
        {lines.map(({ number, pieces }) => (
          <div key={number}>
            <Pieces of={pieces} />
          </div>
        ))}
      </pre>
      {folded && (
        <button type="button" onClick={() => setOpened(true)}>
          {plural(all.length - foldedLines, 'more line')}
        </button>
      )}
    </div>
  );
}

export function Listing({ text, path }: { text: string; path: string }): ReactNode {
  const lines = useLines(text, path);
  return (
    <div className="code">
      <Some of={lines} step={1000}>
        {({ number, pieces }) => (
          <div key={number} className="row">
            <span className="number">{number}</span>
            <code>
              <Pieces of={pieces} />
            </code>
          </div>
        )}
      </Some>
    </div>
  );
}

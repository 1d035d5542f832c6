import { statSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type MiniSearch from 'minisearch';
import { messageOf, SurefootError } from '../../../core/error.js';
import { plainText } from '../../../core/text.js';
import { htmlText } from './html.js';
import { type Section, sectionsOf } from './sections.js';
import type { Source } from './source.js';
import { summarize } from './summary.js';
import { keywords, stem } from './words.js';

const kinds = 'md,mdx,markdown,txt,rst,adoc,html,htm,py,pyi,js,ts,json,yaml,yml';
const limits = { fileBytes: 2_000_000, totalBytes: 20_000_000 };
const passageChars = 500;

type Entry = Section & { id: number; path: string };

async function readEntries(dir: string, onNotice: (message: string) => void): Promise<Entry[]> {
  const { glob } = await import('tinyglobby');
  // A link could lead out of the folder, to files that the user never meant to show to a model.
  const options = { cwd: dir, ignore: ['**/node_modules'], caseSensitiveMatch: false, followSymbolicLinks: false };
  const entries: Entry[] = [];
  const skipped: string[] = [];
  let room = limits.totalBytes;
  for (const path of (await glob(`**/*.{${kinds}}`, options)).sort()) {
    try {
      const { size } = await stat(join(dir, path));
      if (size > Math.min(limits.fileBytes, room)) throw new Error('over 2 MB a file or 20 MB in all');
      room -= size;
      const text = plainText(await readFile(join(dir, path), 'utf8'));
      if (text.includes('\0')) throw new Error('not UTF-8 text');
      for (const section of sectionsOf(/\.html?$/i.test(path) ? htmlText(text) : text)) {
        entries.push({ ...section, id: entries.length, path });
      }
    } catch (error) {
      skipped.push(`${path} (${messageOf(error)})`);
    }
  }
  if (skipped.length > 0) onNotice(`Left out ${skipped.length} of the documents, such as ${skipped[0]}.`);
  else if (entries.length === 0) onNotice(`${dir} holds no documents. These kinds are read: ${kinds}.`);
  return entries;
}

async function buildIndex(entries: Entry[]): Promise<MiniSearch<Entry>> {
  const { default: Index } = await import('minisearch');
  const fields = ['heading', 'path', 'text'];
  const index = new Index<Entry>({ fields, storeFields: fields, tokenize: keywords, processTerm: stem });
  await index.addAllAsync(entries, { chunkSize: 500 });
  return index;
}

/** The user's own documents. They are read when the first question comes. */
export function documentSource(dir: string, onNotice: (message: string) => void): Source {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new SurefootError('usage', `There is no folder of documents at ${dir}.`, {
      hint: 'Give --docs a folder of Markdown, text or HTML files.',
    });
  }
  let indexing: Promise<MiniSearch<Entry>> | undefined;
  return {
    name: `the documents in ${dir}`,
    async search({ text, symbols }) {
      indexing ??= readEntries(dir, onNotice).then(buildIndex);
      const wanted = [text, ...symbols].join(' ');
      const hits = (await indexing).search(wanted, { boost: { heading: 2 } });
      // One word in common is chance, and a hit far below the best is noise.
      const needed = Math.min(2, keywords(wanted).length);
      return hits
        .filter(({ queryTerms, score }) => queryTerms.length >= needed && score >= (hits[0]?.score ?? 0) / 3)
        .slice(0, 3)
        .map((hit) => ({
          source: 'docs',
          title: hit.heading ? `${hit.path}: ${hit.heading}` : hit.path,
          text: hit.text.length <= passageChars ? hit.text : summarize(hit.text, wanted, passageChars),
          location: join(dir, hit.path),
        }));
    },
  };
}

import { messageOf } from '../../../core/error.js';
import type { Sandbox } from '../../../sandbox/sandbox.js';
import type { Passage, Query } from '../events.js';
import { documentSource } from './documents.js';
import { librarySource } from './library.js';
import type { SearchOptions, Source } from './source.js';
import { rankWithin } from './source.js';
import { type WebOptions, webSource } from './web/index.js';

export type { Source } from './source.js';

export interface RetrieverOptions extends WebOptions {
  sandbox: Sandbox;
  cacheDir: string;
  /** A folder of the user's documents. */
  docs?: string | undefined;
  extra?: Source[] | undefined;
  onNotice(message: string): void;
}

export interface Retriever {
  /** The best passages first, with at most `maxChars` in their titles and texts. Only the signal makes it throw. */
  lookUp(query: Query, options: SearchOptions & { maxChars: number }): Promise<Passage[]>;
  close(): Promise<void>;
}

/** Throws the `usage` error that `createRetriever` would. */
export function checkSources(options: WebOptions & Pick<RetrieverOptions, 'docs'>): void {
  if (options.docs) documentSource(options.docs, () => {});
  webSource(options);
}

/** Bad settings are a `usage` error here. Later, a source that fails costs one notice and its passages. */
export function createRetriever(options: RetrieverOptions): Retriever {
  const { sandbox, cacheDir, docs, extra = [], onNotice } = options;
  const sources = [
    librarySource(sandbox, cacheDir),
    docs ? documentSource(docs, onNotice) : null,
    webSource(options),
    ...extra,
  ].filter((source) => source !== null);
  const reported = new Set<Source>();

  async function ask(source: Source, query: Query, search: SearchOptions): Promise<Passage[]> {
    try {
      return await source.search(query, search);
    } catch (error) {
      if (!search.signal.aborted && !reported.has(source)) {
        reported.add(source);
        onNotice(`A look-up in ${source.name} failed, and the run goes on. ${messageOf(error)}`);
      }
      return [];
    }
  }

  return {
    async lookUp(query, { maxChars, ...search }) {
      search.signal.throwIfAborted();
      if (maxChars <= 0) return [];
      const lists = await Promise.all(sources.map((source) => ask(source, query, search)));
      search.signal.throwIfAborted();
      return rankWithin(lists, maxChars);
    },
    async close() {
      await Promise.allSettled(sources.map((source) => source.close?.()));
    },
  };
}

import { SurefootError } from '../../../../core/error.js';
import type { Source } from '../source.js';
import { clip, summarize } from '../summary.js';
import { type WebSearch, webClient } from './client.js';
import { engines, type WebEngine } from './engines.js';
import { recording, replaying } from './recording.js';

export interface WebOptions {
  web?: WebEngine | undefined;
  searchUrl?: string | undefined;
  /** Files of JSON lines. */
  webRecord?: string | undefined;
  webReplay?: string | undefined;
  env: NodeJS.ProcessEnv;
}

/** Engines find less as words are added. SearXNG reads a word that starts with `!`, `:` or `<` as a command. */
function webQuery(text: string): string {
  const words = text.split(/\s+/).map((word) => word.replace(/^[!:<?-]+/, ''));
  return [...words.filter(Boolean).slice(0, 12).join(' ')].slice(0, 200).join('');
}

function searchOf({ web, searchUrl, webRecord, webReplay, env }: WebOptions): WebSearch | null {
  if (webRecord && (webReplay || !web)) {
    throw new SurefootError('usage', 'There is no web search to record.', {
      hint: 'Use --web-record with --web and without --web-replay.',
    });
  }
  if (webReplay) return replaying(webReplay);
  if (!web) return null;
  const live = webClient(engines[web], searchUrl, env);
  return webRecord ? recording(webRecord, live) : live;
}

/** Null unless the user asked for the web. Only the engine's snippets are used: no page is fetched. */
export function webSource(options: WebOptions): Source | null {
  const search = searchOf(options);
  if (!search) return null;
  return {
    name: options.web && !options.webReplay ? engines[options.web].title : 'the recorded web results',
    async search({ text }, { signal }) {
      return (await search(webQuery(text), signal))
        .filter((result) => result.text.trim() !== '' && /^https?:\/\//.test(result.url))
        .slice(0, 3)
        .map((result) => ({
          source: 'web',
          title: clip(result.title.replace(/\s+/g, ' '), 80),
          text: summarize(result.text.slice(0, 5000), text, 300),
          location: result.url,
        }));
    },
  };
}

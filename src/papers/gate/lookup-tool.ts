import { z } from 'zod';
import { provide } from '../../agent/packages.js';
import { defineTool } from '../../agent/tools/tool.js';

const maxChars = 6000;
const nothing =
  'Nothing was found. A library is looked up by the dotted names in `symbols`. Guides that come with a package are files in its folder, which a command can search.';

/** The gate's sources, for a role that would rather read than guess. */
export const lookup = defineTool({
  name: 'lookup',
  description:
    'Reads the documentation of the libraries as they are installed, and any documents or web search that the customer has set up. Use it before you guess at an API.',
  input: z.object({
    query: z.string().min(1).max(300).describe('A few words'),
    symbols: z.array(z.string()).max(8).default([]).describe('Dotted names, each starting with its module'),
  }),
  subject: ({ query }) => query,
  async use({ query, symbols }, use) {
    const { effects, key, target, signal } = use;
    const { packages } = await provide(use.editor.snapshot, use);
    const asked = { language: target.language, text: query, symbols };
    const passages = await effects.lookUp(`${key}/lookup`, asked, { packages, maxChars }, signal);
    return { text: passages.map(({ title, text }) => `${title}\n${text}`).join('\n\n') || nothing };
  },
});

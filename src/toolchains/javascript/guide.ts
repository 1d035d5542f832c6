import type { Guide } from '../language.js';
import { generalRules } from '../rules.js';

export function guideFor(typescript: boolean): Guide {
  const modules = typescript ? 'Import every module that you use.' : 'Load every module that you use with require.';
  const command = [
    'Command-line arguments are strings in process.argv.slice(2); convert them as needed.',
    'Read standard input only if the requirement says that data comes from it, and then all at once, with fs.readFileSync(0, "utf8").',
    'Never use readline and never print a prompt.',
    'Print exactly the output that is asked for, with no extra words or labels.',
    modules,
  ];
  const extra = {
    interactive: ['Read lines with the readline module: Node has no prompt() or alert().'],
    server: [
      "Start the server from the entry file itself. Use only Node's own modules unless a framework is asked for.",
    ],
    window: [],
    page: [],
  };
  return {
    rules: (kind) => (kind === 'command' ? command : [...generalRules[kind], ...extra[kind]]),
    opening: () => '',
    tests:
      `Write tests in files named test/<topic>.test.${typescript ? 'ts' : 'js'}, importing test from node:test and assert from node:assert/strict, with no other framework. ` +
      `They run from the project folder, so they can load its modules or start it with child_process and ${typescript ? 'npx tsx' : 'node'}.`,
  };
}

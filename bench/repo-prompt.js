import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { change, SurefootError } from '../dist/index.js';

/** Runs the real `change`, with an empty store, until it first calls a model. `cpuMs` leaves out git's own processes. */
export async function firstPrompt(repo, request, window) {
  const home = mkdtempSync(join(tmpdir(), 'surefoot-bench-home-'));
  const [began, cpu] = [performance.now(), process.cpuUsage()];
  let first;
  const openModel = async () => ({
    profile: { spec: 'none', window, outputLimit: 2048, editFormat: 'search-replace', strength: 'capable' },
    count: async (messages) => Math.ceil(messages.reduce((sum, { content }) => sum + content.length, 0) / 3.5),
    price: () => 0,
    close: async () => {},
    async complete({ messages }) {
      const { user, system } = process.cpuUsage(cpu);
      const prompt = messages.map(({ content }) => content).join('\n');
      first = { prompt, ms: Math.round(performance.now() - began), cpuMs: Math.round((user + system) / 1000) };
      throw new SurefootError('provider', 'The benchmark ends here.');
    },
  });
  try {
    const { stop } = await change(request, { repo, home, openModel });
    if (!first) throw new Error(stop?.message);
    return first;
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

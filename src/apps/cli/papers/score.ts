import type { SettingsInput } from '../../../settings/settings.js';
import { exitCodes, type Subcommand } from '../command.js';
import { styleFor } from '../view/style.js';

interface Flags extends Pick<SettingsInput, 'sandbox' | 'install'> {
  requirement?: string;
  file?: string;
  embedder?: string | false;
}

export const score: Subcommand<Flags> = {
  name: 'score',
  define(command) {
    command
      .description('score folders from any tool by the published metrics C, E, K and Q')
      .argument('<folders...>', "projects, or folders of projects such as ChatDev's WareHouse")
      .option('-r, --requirement <text>', "the task; by default each project's <name>.prompt")
      .option('-f, --file <path>', 'read the task from a file; - is standard input')
      .option('--embedder <name|folder>', 'the ONNX encoder for K (default: Xenova/all-MiniLM-L6-v2)')
      .option('--no-embedder', 'leave out K and Q')
      .option('--install', 'install the third-party packages that the projects import')
      .option('--sandbox <mode>', 'auto, or none to run generated code unconfined');
  },
  async run(cli, folders, { requirement: text, file, embedder, sandbox, install }) {
    const [{ readRequirement }, { scoreFolders }, { watchProgress }, { scoresText }] = await Promise.all([
      import('../requirement.js'),
      import('../../../papers/metrics/folders.js'),
      import('../view/progress.js'),
      import('./score-view.js'),
    ]);
    const { cwd, env } = cli;
    const requirement = text === undefined && file === undefined ? undefined : await readRequirement(cli, text, file);
    const progress = watchProgress(cli.stderr, env);
    const signal = cli.catchInterrupts();
    const options = { cwd, env, signal, requirement, embedder, settings: { sandbox, install } };
    const scores = await scoreFolders(folders, { ...options, onProgress: progress.show }).finally(progress.close);
    const exit = !scores.complete ? exitCodes.stopped : scores.projects.length === 0 ? exitCodes.failed : exitCodes.ok;
    const problem = scores.complete ? undefined : 'Interrupted: the figures cover only the projects listed.';
    return { json: scores, text: scoresText(scores, styleFor(cli.stdout, env)), problem, exit };
  },
};

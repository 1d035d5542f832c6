import { SurefootError } from '../../../core/error.js';
import type { Subcommand } from '../command.js';
import { safe } from '../view/style.js';

const actions = ['list', 'show', 'validate', 'convert'];

export const chains: Subcommand = {
  name: 'chains',
  define(command) {
    command
      .description('list, show or validate chains, or convert one to a single YAML file')
      .addArgument(command.createArgument('[action]').choices(actions).default('list'))
      .argument('[chain]', "a shipped chain's name, a YAML file or a ChatDev company folder");
  },
  async run({ cwd }, [action = 'list', name]) {
    const [{ loadChain, shippedChains }, { outline, toYaml }] = await Promise.all([
      import('../../../chain/load.js'),
      import('../../../chain/print.js'),
    ]);
    if (action === 'list') {
      const all = shippedChains().map((shipped) => ({
        name: shipped,
        description: loadChain(shipped, cwd).description,
      }));
      return {
        json: { chains: all },
        text: all.map((chain) => `${chain.name.padEnd(15)}${chain.description}`).join('\n'),
      };
    }
    if (!name)
      throw new SurefootError('usage', 'No chain was named.', { hint: `Write: surefoot chains ${action} NAME` });
    const chain = loadChain(name, cwd);
    const text = action === 'convert' ? toYaml(chain) : action === 'show' ? outline(chain) : `${chain.name} is valid.`;
    return { json: { chain }, text: action === 'convert' ? text : safe(text), problem: safe(chain.remarks.join('\n')) };
  },
};

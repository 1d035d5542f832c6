import { allSteps } from '../../chain/context.js';
import { loadChain, shippedChains } from '../../chain/load.js';
import type { Host } from '../../run/host.js';
import { projectFolder } from '../../run/start/change.js';
import { loadSettings } from '../../settings/settings.js';
import type { Choices } from './shapes.js';

let fitting: Choices['fitting'] | undefined;

export async function readChoices(host: Host): Promise<Choices> {
  const notices: string[] = [];
  const { model = null } = await loadSettings({}, { ...host, onEvent: ({ message }) => notices.push(message) });
  fitting ??= fittingChains();
  return { chains: shippedChains(), fitting, model, folder: await projectFolder(undefined, host.cwd), notices };
}

function fittingChains(): Choices['fitting'] {
  const chains: Choices['fitting'] = { build: [], change: [] };
  for (const name of shippedChains()) {
    const { description, phases } = loadChain(name, '/');
    const steps = allSteps(phases.flatMap((phase) => phase.steps));
    const writesCode = steps.some((step) => 'produces' in step && step.produces === 'code');
    if (writesCode)
      chains[steps.some(({ kind }) => kind === 'locate') ? 'change' : 'build'].push({ name, description });
  }
  return chains;
}

import type { Initialised } from '../../../settings/init.js';
import type { Cli } from '../command.js';
import { launcher, mark } from './format.js';
import { oneLine, type Style, safe } from './style.js';

const modelsNamed = 4;

export function initText({ file, written, found, model, warning }: Initialised, cli: Cli, style: Style): string {
  const sources = found.map(({ source, models, problem }) => {
    const more = models.length > modelsNamed ? ` and ${models.length - modelsNamed} more` : '';
    const offer = problem ?? models.slice(0, modelsNamed).join(', ') + more;
    return `${mark(problem ? 'doubt' : 'good', style)} ${oneLine(`${source}: ${offer}`)}`;
  });
  const outcome = model
    ? `${written ? 'Saved' : 'Kept'} ${style.bold(oneLine(model))} in ${safe(file)}`
    : 'Found no Ollama with a model and no working key, so nothing was written.\n' +
      'The first build will download a local model. To use another, start Ollama or set\n' +
      'ANTHROPIC_API_KEY, OPENAI_API_KEY or OPENROUTER_API_KEY, and run this again.';
  return [
    sources.join('\n'),
    outcome,
    warning && `${mark('doubt', style)} ${oneLine(warning)}`,
    `Next: ${style.cyan(`${launcher(cli)} build "<requirement>"`)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

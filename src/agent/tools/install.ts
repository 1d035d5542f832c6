import { z } from 'zod';
import { differing } from '../../core/snapshot.js';
import { languageFor } from '../../toolchains/index.js';
import { provide } from '../packages.js';
import { defineTool, failure } from './tool.js';

const told = {
  declined: 'the customer did not agree to it',
  unknown: 'there is no such package',
  failed: 'it did not install',
};

export const install = defineTool({
  name: 'install',
  description:
    "Installs packages from the project's registry, if the customer agrees, and lists them in its dependency file.",
  input: z.object({
    packages: z
      .array(z.string().min(1))
      .min(1)
      .max(30)
      .describe('Registry names, without versions, addresses or paths'),
    language: z.string().optional().describe("Whose packages they are, if not the main language's"),
  }),
  subject: ({ packages }) => packages.join(', '),
  async use({ packages: names, language: given }, use) {
    const { editor, target } = use;
    const named = languageFor(given ?? target.language);
    const language = named.name === 'web' ? languageFor('javascript') : named;
    if (!language.declared) return failure(`No ${language.title} packages can be installed here.`);
    const before = editor.snapshot;
    const { packages, files } = await provide(before, use, { language, names });
    const refusals = await editor.accept({ ...before, ...files }, { command: 'install', byTool: true });
    const statuses = names.map(
      (name) => packages.find((each) => each.name === name) ?? { name, status: 'installed' as const },
    );
    const changed = differing(before, editor.snapshot);
    const lines = [
      ...statuses.map(({ name, status, ...more }) =>
        status === 'installed'
          ? `${name} ${'version' in more ? more.version : 'is there already'}`
          : `${name}: ${told[status]}. ${'detail' in more ? more.detail : ''}`.trim(),
      ),
      ...(changed.length > 0 ? [`[changed: ${changed.join(', ')}]`] : []),
      ...refusals.map(({ reason }) => `[undone: ${reason}]`),
    ];
    return {
      text: lines.join('\n'),
      failed: refusals.length > 0 || statuses.some(({ status }) => status !== 'installed'),
    };
  },
});

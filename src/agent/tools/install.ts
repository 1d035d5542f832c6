import { z } from 'zod';
import { defineTool } from './tool.js';

export const install = defineTool({
  name: 'install',
  description:
    "Installs packages from the project's registry, if the customer agrees, and lists them in its dependency file.",
  input: z.object({
    packages: z.array(z.string().min(1)).min(1).max(30).describe('Registry names, not addresses or paths'),
  }),
  subject: ({ packages }) => packages.join(', '),
  async use({ packages }, { effects, key, target, signal }) {
    const statuses = await effects.install(`${key}/install`, target.language, packages, signal);
    return { text: JSON.stringify(statuses) };
  },
});

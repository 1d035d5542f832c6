import { SurefootError } from '../../core/error.js';
import type { Target } from '../../core/task.js';
import { ignoredIn } from '../../project/ignore.js';
import type { Scaffold, Site } from '../language.js';
import { brief } from '../printed.js';
import { generatedIn, inToolBox, shell } from '../tool-box.js';
import { playwrightSettings } from '../web/browser.js';
import { registryTools } from './npm.js';
import { asJson } from './package-file.js';

/** What a generator adds to show itself off. The app's own first file goes too, so that it has to be written. */
const demonstration =
  /^(?:README\.md|CLAUDE\.md|\.vscode\/|src\/(?:assets|components|lib)\/|src\/(?:App\.|counter\.)|app\/page\.|public\/(?!favicon))/;

function generator(stack: string[], typed: boolean): { line: string; entry: string } {
  const has = (name: string): boolean => stack.includes(name);
  if (has('next')) {
    const flags = `${typed ? '--ts' : '--js'} --${has('tailwind') ? '' : 'no-'}tailwind --app --empty --eslint --no-src-dir`;
    const line = `create-next-app@latest app ${flags} --use-npm --skip-install --disable-git --yes`;
    return { line, entry: `app/page.${typed ? 'tsx' : 'js'}` };
  }
  const [template = 'vanilla'] = ['react', 'vue', 'svelte'].filter(has);
  const extension = typed ? 'ts' : 'js';
  const entry = { react: `App.${extension}x`, vue: 'App.vue', svelte: 'App.svelte' }[template] ?? `main.${extension}`;
  return {
    line: `create-vite@latest app --template ${template}${typed ? '-ts' : ''} --no-interactive`,
    entry: `src/${entry}`,
  };
}

/** A web app as its own generator makes it, with Playwright for its tests. `serve` starts what serves the build. */
export async function scaffoldApp(
  { framework = '', language }: Target,
  site: Site,
  serve = 'npm start',
): Promise<Scaffold> {
  const [stack, typed] = [framework.split(' '), language !== 'javascript'];
  const { line, entry } = generator(stack, typed);
  const files = await inToolBox(site, '', await registryTools(), async (box) => {
    const { ok, output } = await shell(box, `npm exec --yes -- ${line}`);
    const hint = 'Check that the package registry can be reached, then resume the run.';
    if (!ok)
      throw new SurefootError('setup', `${line.split('@')[0]} failed: ${brief(output.slice(-400), 400)}`, { hint });
    return generatedIn(box, 'app');
  });
  const ignored = ignoredIn(files, [...files.keys()]);
  for (const path of files.keys())
    if (demonstration.test(path) || ignored.has(path) || path === entry) files.delete(path);

  const manifest = JSON.parse(files.get('package.json') ?? '{}');
  const isNext = stack.includes('next');
  const tailwind = stack.includes('tailwind') && !isNext;
  for (const path of [...files.keys()].filter((each) => /^src\/\w+\.css$/.test(each)))
    files.set(path, tailwind ? "@import 'tailwindcss';\n" : '');
  if (tailwind) {
    const path = [...files.keys()].find((each) => each.startsWith('vite.config.')) ?? 'vite.config.js';
    const settings = files.get(path) ?? 'export default { plugins: [] }\n';
    files.set(
      path,
      `import tailwindcss from '@tailwindcss/vite'\n${settings.replace('plugins: [', 'plugins: [tailwindcss(), ')}`,
    );
    Object.assign(manifest.devDependencies, { tailwindcss: '^4', '@tailwindcss/vite': '^4' });
  }
  // Or Next.js would check the tests' types as it builds, and a slip in one would keep the app from starting.
  const types = isNext && files.get('tsconfig.json');
  if (types) files.set('tsconfig.json', types.replace(/(?<="exclude": \[)/, '"tests", '));
  manifest.devDependencies = { '@playwright/test': '^1', ...manifest.devDependencies };
  manifest.scripts = { ...manifest.scripts, start: manifest.scripts.start ?? 'vite preview', test: 'playwright test' };
  files.set('package.json', asJson(manifest));
  files.set('playwright.config.mjs', playwrightSettings({ command: `npm run build && ${serve}`, port: 4173 }));
  files.set('.gitignore', `${files.get('.gitignore') ?? ''}\n# Tests and stored data\ntest-results\n*.db\n*.sqlite\n`);
  return { files, entry, language: typed ? 'typescript' : 'javascript', kind: 'page' };
}

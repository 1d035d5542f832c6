// For an image that installs nothing when it runs: makes the packages that come on demand ordinary dependencies.
import { readFileSync, writeFileSync } from 'node:fs';
import { onDemand } from '../dist/core/on-demand.js';

const file = new URL('../package.json', import.meta.url);
const manifest = JSON.parse(readFileSync(file, 'utf8'));
for (const name of Object.values(onDemand).flat()) {
  manifest.dependencies[name] = manifest.devDependencies[name];
  delete manifest.devDependencies[name];
}
writeFileSync(file, JSON.stringify(manifest, null, 2));

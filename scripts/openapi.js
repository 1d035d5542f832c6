// Writes docs/openapi.yaml from the studio's routes: npm run openapi
import { writeFileSync } from 'node:fs';
import { routes } from '../src/apps/studio/api.js';
import { openApi } from '../src/apps/studio/openapi.js';

writeFileSync(new URL('../docs/openapi.yaml', import.meta.url), openApi(routes));

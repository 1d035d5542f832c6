import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { Target } from '../../src/core/task.js';
import { openStore } from '../../src/journal/open.js';
import { openWorkspace } from '../../src/project/workspace.js';
import { createChecker } from '../../src/proof/checker.js';
import { openSandbox } from '../../src/sandbox/open.js';
import { folderWith } from '../support/boxes.js';
import { lacksBrowser } from '../support/lacking.js';

const vue = `<script setup lang="ts">
import { ref } from 'vue'
const count = ref(0)
</script>
<template><output>{{ count }}</output><button @click="count++">Plus</button></template>
`;
const svelte = `<script lang="ts">
  let count = $state(0)
</script>
<output>{count}</output><button onclick={() => count++}>Plus</button>
`;
const next = `'use client';
import { useState } from 'react';
export default function Page() {
  const [count, setCount] = useState(0);
  return <><output>{count}</output><button onClick={() => setCount(count + 1)}>Plus</button></>;
}
`;
// Its slip of types must not stop the app's build. A click counts only once the page's scripts have started.
const spec = `import { expect, test } from '@playwright/test';
const one: number = '1';
test('Plus adds one', async ({ page }) => {
  await page.goto('/', { waitUntil: 'networkidle' });
  await page.getByRole('button', { name: 'Plus' }).click();
  await expect(page.getByRole('status')).toHaveText(one);
});
`;

/** Scaffolds a project, writes its entry if `code` is given, and has each check pass, these tests among them. */
async function expectWorking(wanted: Omit<Target, 'entry'>, tests: Record<string, string>, code?: string) {
  const home = await folderWith({});
  const { blobs, close } = await openStore({ home });
  const workspace = openWorkspace(blobs);
  const checker = createChecker({
    sandbox: await openSandbox('auto'),
    workspace,
    blobs,
    cacheDir: join(home, 'cache'),
  });
  onTestFinished(() => checker.close().then(close));

  const { target, files, packages } = await checker.scaffold({ ...wanted, entry: '' });
  const snapshot = code ? await workspace.write(files, [[target.entry, code]]) : files;
  const suite = { cases: [], withdrawn: [], files: await workspace.write({}, Object.entries(tests)) };
  const { results } = await checker.check({ target, snapshot, suite, packages });
  expect(results.filter(({ status }) => status !== 'pass')).toEqual([]);
  expect(results.map(({ kind }) => kind)).toEqual(
    expect.arrayContaining([...(code ? ['build'] : []), 'start', 'test']),
  );
}

test.skipIf(await lacksBrowser()).each([
  ['vue', vue],
  ['svelte', svelte],
  ['next', next],
])('an app in %s is scaffolded, built, opened and tested', (framework, page) =>
  expectWorking({ language: 'typescript', kind: 'page', framework }, { 'tests/app.spec.ts': spec }, page),
);

test('a Django project is scaffolded, started and tested', () =>
  expectWorking(
    { language: 'python', kind: 'server', framework: 'django' },
    {
      'tests/test_admin.py':
        'from django.test import TestCase\n\nclass Admin(TestCase):\n    def test_login(self):\n        self.assertContains(self.client.get("/admin/login/"), "Password")\n',
    },
  ));

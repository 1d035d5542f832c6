import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterEach, expect, test, vi } from 'vitest';
import { openBench } from '../../../test/support/languages.js';

const { toolchain, install, project, box } = await openBench('python');
afterEach(() => vi.unstubAllEnvs());

test('only a 404 makes a package unknown, and source packages are never fetched', async () => {
  const asked: string[] = [];
  const index = createServer(({ url = '' }, response) => {
    asked.push(url);
    response.writeHead({ '/source/': 200, '/locked/': 403 }[url] ?? 404, { 'content-type': 'text/html' });
    response.end('<a href="/source-1.0.tar.gz">source-1.0.tar.gz</a>');
  }).listen(0, '127.0.0.1');
  await once(index, 'listening');
  vi.stubEnv('PIP_INDEX_URL', `http://127.0.0.1:${(index.address() as AddressInfo).port}/`);
  vi.stubEnv('PIP_CONFIG_FILE', '/dev/null');
  vi.stubEnv('PIP_EXTRA_INDEX_URL', undefined);
  const results = await install(['source', 'locked', 'absent']).finally(() => index.close());
  expect(results.map(({ status }) => status)).toEqual(['failed', 'failed', 'unknown']);
  expect(asked).not.toContain('/source-1.0.tar.gz');
});

test('with pytest installed, fixtures and parameters work', async () => {
  const files = {
    'test_a.py': 'import pytest\n@pytest.mark.parametrize("n", [1, 2])\ndef test_n(n, tmp_path):\n    assert n == 1\n',
    'test_b.py': 'import gone\ndef test_b(): pass\n',
    'test_c.py': 'import sys\nsys.exit(0)\ndef test_c(): pass\n',
  };
  const made = await project(files, await install(['pytest']));
  expect(await toolchain.test(await box(made), made, Object.keys(files))).toMatchObject([
    { id: 'test_a.py::test_n[1]', status: 'pass' },
    { id: 'test_a.py::test_n[2]', status: 'fail', detail: 'assert 2 == 1\nat test_a.py:4' },
    { id: 'test_b.py::test_b', status: 'fail', detail: expect.stringContaining("No module named 'gone'") },
    { id: 'test_c.py::test_c', status: 'fail' },
  ]);
});

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Reply } from '../../core/model.js';
import { type FilesRead, limits, readFiles } from './files.js';

const F = '```';
const code = 'import sys\nprint(sys.argv)\n';
const old =
  'import sys\n\ndef load():\n    return [1]\n\ndef total(xs):\n    return sum(xs) + 1\n\ndef main():\n    print(total(load()))\n\nif __name__ == "__main__":\n    main()\n';
const fixed = old.replace(' + 1', '');
const existing = { 'main.py': old };
const fence = (body: string, tag = 'python'): string => `${F}${tag}\n${body}${F}\n`;
const edit = (search: string, replace: string): string =>
  `<<<<<<< SEARCH\n${search}\n=======\n${replace}\n>>>>>>> REPLACE\n`;
const texts = (result: FilesRead): Record<string, string> =>
  Object.fromEntries(result.files.map((file) => [file.path, file.text]));

interface Options {
  expected?: string[];
  existing?: Record<string, string>;
  finish?: Reply['finish'];
}

/** Also holds every reply to two rules: its spans are true, and CRLF changes nothing. */
async function read(text: string, options: Options = {}): Promise<FilesRead> {
  const once = async (reply: string): Promise<FilesRead> => {
    const result = await readFiles(
      { text: reply, finish: options.finish ?? 'stop' },
      {
        expected: options.expected ?? ['main.py'],
        existing: new Map(Object.entries(options.existing ?? {})),
        parses: async (_path, body) => body.split('(').length === body.split(')').length,
      },
    );
    for (const file of result.files) {
      for (const { replyStart, fileStart, length } of file.spans) {
        expect(file.text.slice(fileStart, fileStart + length)).toBe(reply.slice(replyStart, replyStart + length));
      }
    }
    return result;
  };
  const [result, crlf] = [await once(text), await once(text.replaceAll('\n', '\r\n'))];
  expect([texts(crlf), crlf.problems]).toEqual([texts(result), result.problems]);
  return result;
}

async function gives(text: string, files: Record<string, string>, options?: Options): Promise<void> {
  const result = await read(text, options);
  expect([texts(result), result.problems, result.cutOff]).toEqual([files, [], false]);
}

async function refuses(text: string, problem: RegExp, options?: Options, cutOff = false): Promise<void> {
  const result = await read(text, options);
  expect([result.files, result.problems.join(' '), result.cutOff]).toEqual([
    [],
    expect.stringMatching(problem),
    cutOff,
  ]);
}

describe('names', () => {
  it.each([
    'app.py',
    '### app.py',
    '**app.py**',
    '`app.py`',
    '[app.py]',
    'File: app.py',
    '1. app.py',
    '**File:** `app.py`',
    '### 2. `app.py` (updated)',
    'app.py:',
    '**`app.py`:**',
    'Create a file named `app.py`:',
    'app.py\nNeeds Python 3.9',
    '\uFEFFapp.py',
  ])('reads the label %j', async (label) => {
    for (const gap of ['\n', '\n\n']) await gives(label + gap + fence(code), { 'app.py': code }, { expected: [] });
  });
  it.each(['app.py', 'python:app.py', 'python app.py', 'python title="app.py"'])('reads the tag %j', (tag) =>
    gives(fence(code, tag), { 'app.py': code }, { expected: [] }),
  );
  it('reads a first-line comment', () =>
    gives(fence(`# app.py\n${code}`), { 'app.py': `# app.py\n${code}` }, { expected: [] }));
  it.each(['ui/parts/Button.test.js', 'Dockerfile', '.gitignore', 'pkg/__init__.py'])('keeps %s as written', (path) =>
    gives(`${path}\n${fence('x\n', '')}`, { [path]: 'x\n' }, { expected: [] }),
  );
  it.each(['', 'FILENAME\n', 'Here it is:\n'])('gives a block after %j to the expected file', (lead) =>
    gives(lead + fence(code), { 'main.py': code }),
  );
  it('places an unnamed block by what it defines', () =>
    gives(
      fence(fixed),
      { 'main.py': fixed },
      { existing: { ...existing, 'b.py': 'def b(): 1\n' }, expected: ['b.py', 'main.py'] },
    ));
  it('does not guess among several', () => refuses(fence(code), /no file name/, { expected: ['a.py', 'b.py'] }));
  it.each(['../x', '/etc/x.py', '.git/hooks/x', 'C:\\x.py'])('refuses %s and says so', (path) =>
    refuses(`${path}\n${fence(code)}`, /^The path/),
  );
});

describe('content', () => {
  it.each([
    `Run main.py:\n${fence('python main.py\n', 'bash')}`,
    `Output:\n${fence('f(1) = 2\n', '')}`,
    fence('$ python main.py\n3\n', ''),
    `Use it so:\n${fence('from main import x\nx()\n')}`,
    '<INFO> Finished',
  ])('takes no file from %j', (after) => gives(`main.py\n${fence(code)}\n${after}`, { 'main.py': code }));
  it.each([
    `HELP = """\n${F}\nrun\n\n\n${F}\n${F}sh\nx\n${F}\n"""\n`,
    'KEY_CODE = "<INFO> <think>"\nif __name__ == "__main__":\n    print("</think>")\n',
  ])('leaves %j untouched', (body) => gives(`app.py\n${fence(body)}`, { 'app.py': body }, { expected: [] }));
  const readme = `# Tool\n\nRun:\n\n${fence('python main.py\n', 'bash')}\nIt prints:\n${fence('3\n', '')}`;
  it('keeps the fences of a README', () =>
    gives(`README.md\n${fence(readme, 'markdown')}\nmain.py\n${fence(code)}`, {
      'README.md': readme,
      'main.py': code,
    }));
  it.each([readme, `Here is the manual:\n\n${readme}`, fence(readme, 'markdown'), fence(readme, '')])(
    'reads the document %#',
    (text) => gives(text, { 'manual.md': readme }, { expected: ['manual.md'] }),
  );
  it('takes no apology for a document', () => refuses('Sorry, I cannot.', /manual\.md/, { expected: ['manual.md'] }));
  it('takes the last whole version', () =>
    gives(`main.py\n${fence('print(1)\n')}main.py\n${fence('print(2)\n')}`, { 'main.py': 'print(2)\n' }));
  it('says what prose lacks', () => refuses('I would use a loop.', /does not give main\.py/));
  it('ignores reasoning', () =>
    gives(`<think>\nb.py\n${F}python\nx\n</think>\nmain.py\n${fence(code)}`, { 'main.py': code }));
  it('reads a fence opened again after the prefill', () =>
    gives(`main.py\n${F}python\nimport sys\n${fence(code)}`, { 'main.py': code }));
  it('returns any named body unchanged', () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(fc.constantFrom('x = 1', '', '  y', '<INFO> Finished', '<think>', 'b.py', '"é😀"', '=======')),
        (lines) => {
          const body = ['import os', ...lines, 'z()\n'].join('\n');
          return gives(`main.py\n${fence(body)}`, { 'main.py': body });
        },
      ),
      { seed: 1, numRuns: 60 },
    ));
  it('gives a file or a problem for any reply', () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(
          fc.constantFrom(
            F,
            `${F}python`,
            'main.py',
            'README.md',
            '',
            'x = 1',
            '"""',
            '<think>',
            '</think>',
            '<<<<<<< SEARCH',
            '=======',
            '>>>>>>> REPLACE',
          ),
          { size: 'medium' },
        ),
        async (lines) => {
          const { files, problems } = await read(lines.join('\n'));
          expect(files.length + problems.length).toBeGreaterThan(0);
        },
      ),
      { seed: 2, numRuns: 200 },
    ));
});

describe('snippets', () => {
  it.each([
    old.replace('    return [1]', '    # ... rest unchanged'),
    'def total(xs):\n    return sum(xs)\n',
    '    return sum(xs)\n',
    'import sys\ndef main():\n    print(load())\nif __name__ == "__main__":\n    main()\n',
    '',
  ])('never lets %j replace a file', (body) =>
    refuses(`main.py\n${fence(body)}`, /main\.py.*whole file/, { existing }),
  );
  it('passes over quoted code', () =>
    gives(
      `The bug in main.py:\n${fence('    return sum(xs) + 1\n')}main.py\n${fence(fixed)}I changed:\n${fence('def total(xs):\n    return sum(xs)\n')}`,
      { 'main.py': fixed },
      { existing },
    ));
  it('accepts a shorter rewrite', () => {
    const body = 'def main():\n    print(1)\n\nif __name__ == "__main__":\n    main()\n';
    return gives(`main.py\n${fence(body)}`, { 'main.py': body }, { existing });
  });
});

describe('endings and limits', () => {
  const open = `main.py\n${F}python\n${code}`;
  it.each(['length', 'early'] as const)('refuses a file cut by %s', (finish) =>
    refuses(open, /cut off/, { finish }, true),
  );
  it('accepts an unclosed file that parses', () => gives(open, { 'main.py': code }));
  it('refuses one that does not', () => refuses(`${open}print(`, /does not parse/));
  it.each(['main.py', 'extra.py'])('keeps whole files when %s is cut off after them', (path) =>
    gives(`${open}${F}\n${path}\n${F}python\nx = (`, { 'main.py': code }, { finish: 'length' }),
  );
  it('misses a cut-off file that is imported', async () => {
    expect((await read(`main.py\n${fence('import db\n')}db.py\n${F}python\nx = (`, { finish: 'length' })).cutOff).toBe(
      true,
    );
  });
  it('limits size', () => refuses(`main.py\n${fence(`${'x'.repeat(limits.fileBytes)}\n`)}`, /over the limit/));
  it('limits number', () =>
    refuses(Array.from({ length: limits.files + 1 }, (_, n) => `f${n}.py\n${fence(code)}`).join(''), /limit is 100/));
});

describe('edits', () => {
  const fix = edit('    return sum(xs) + 1', '    return sum(xs)');
  it.each([
    `main.py\n${fix}`,
    `main.py\n${fence(fix)}`,
    fence(`main.py\n${fix}`),
    fix,
    edit('    return sum(xs) + 1  ', '    return sum(xs)'),
    edit('return sum(xs) + 1', 'return sum(xs)'),
  ])('applies %j', async (text) => {
    expect((await read(text, { existing })).files).toMatchObject([{ path: 'main.py', text: fixed, edited: true }]);
  });
  it('keeps line ends', () =>
    gives(
      fix,
      { 'main.py': fixed.replaceAll('\n', '\r\n') },
      { existing: { 'main.py': old.replaceAll('\n', '\r\n') } },
    ));
  it('applies all or none', () => refuses(fix + edit('nope', 'x'), /edit 2.*not found/, { existing }));
  it('refuses an ambiguous one', () => refuses(edit('a', 'b'), /more than one/, { existing: { 'main.py': 'a\na\n' } }));
  it('refuses a cut one', () =>
    refuses(`${fix}<<<<<<< SEARCH\nimport`, /cut off/, { existing, finish: 'length' }, true));
});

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
  drafts?: string[];
  begun?: string;
}

/** Also holds every reply to two rules: its spans are true, and CRLF changes nothing. */
async function read(text: string, options: Options = {}): Promise<FilesRead> {
  const once = async (reply: string): Promise<FilesRead> => {
    const result = await readFiles(
      { text: reply, finish: options.finish ?? 'stop' },
      {
        expected: options.expected ?? ['main.py'],
        existing: new Map(Object.entries(options.existing ?? {})),
        drafts: new Set(options.drafts),
        begun: options.begun,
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
  it.each([
    ['my notes.txt', 'my notes.txt'],
    ['docs/Read Me.md', 'docs/Read Me.md'],
    ['old scripts/run.sh', 'old scripts/run.sh'],
    ['### `My Notes.txt`', 'My Notes.txt'],
    ['**app/(shop)/[id]/page.js**', 'app/(shop)/[id]/page.js'],
    ['**Helper File: calc.py**\nIt is imported by main.py.', 'calc.py'],
    ['`deploy`', 'deploy'],
    ['File: VERSION', 'VERSION'],
    ['New Folder/Q&A.md', 'New Folder/Q&A.md'],
  ])('takes %j for a new file', (label, path) =>
    gives(`${label}\n${fence('#!/bin/sh\nx = 1\n', '')}`, { [path]: '#!/bin/sh\nx = 1\n' }, { expected: [] }),
  );
  it.each([fence(`main.py\n${code}`, 'bash'), fence(`main.py\n${code}`, ''), fence('main.py\n', 'bash') + fence(code)])(
    'finds the name in %j',
    (text) => gives(text, { 'main.py': code }, { existing }),
  );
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
  it.each([
    ['a.yaml', `help: |\n  Run:\n  ${F}\n  x\n  ${F}\nport: 1\n`],
    ['a.yaml', `help: |\n  ${F}sh\n  x\n  ${F}\nport: 1\n`],
    ['a.txt', `Run:\n${F}\nx\n${F}\nThat is all.\n`],
  ])('keeps the fences of %s', (path, body) =>
    gives(`${path}\n${fence(body, '')}main.py\n${fence(code, '')}`, { [path]: body, 'main.py': code }),
  );
  it('refuses a text whose end is unclear', () =>
    refuses(`a.txt\n${fence(`One\n${F}\ntwo\n`, '')}`, /four backticks/, { expected: [] }));
  it.each(['[THINK]', '[thinking]', '<analysis>'])('ignores a draft between %s tags', (tag) =>
    gives(`${tag}b.py\n${fence('x\n')}${tag[0]}/${tag.slice(1)}main.py\n${fence(code)}`, { 'main.py': code }),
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
  it.each(['', 'Here is the corrected `main.py`:\n', 'FILENAME\n'])(
    'gives a block after %j to a draft alone',
    async (lead) => {
      await gives(lead + fence(fixed), { 'main.py': fixed }, { existing, drafts: ['main.py'] });
      await refuses(lead + fence(fixed), /Put the path/, { existing });
    },
  );
  it('gives a begun block to its file', () =>
    gives(fence(fixed), { 'main.py': fixed }, { existing, begun: 'main.py' }));
  it('does not put one draft in the place of another', () =>
    refuses(fence('def b(): 2\n'), /no file name/, {
      existing: { ...existing, 'b.py': 'def b(): 1\n' },
      drafts: ['main.py', 'b.py'],
    }));
  it.each([
    [`Also add this to \`b.yaml\`:\n${fence('mode: add\n', 'yaml')}`, /not used for b\.yaml/],
    [`And the helper:\n${fence('def b(): 2\n')}`, /no file name/],
    [`main.py\n${fence('def load():\n    return [2]\n')}`, /only a part of that file/],
    ['--- a/b.yaml\n+++ b/b.yaml\n@@ -1 +1 @@\n-a: 1\n+a: 2\n', /diff or patch/],
    [`VERSION\n${fence('1.2\n', '')}`, /File: VERSION/],
    [`my run.sh\n${fence('x\n', 'sh')}`, /File: my run\.sh/],
    [`c.py\n${fence('python c.py\n', 'bash')}`, /c\.py holds a command/],
    [`b.yaml\nAdd this line:\n${fence('b: 2\n', 'yaml')}`, /only what is to be added/],
    ['DELETE c.yaml\n', /DELETE c\.yaml/],
    ['DELETE b.yaml: a\n', /Nothing was deleted from b\.yaml/],
  ])('tells of %j beside a whole file', async (rest, problem) => {
    const result = await read(`main.py\n${fence(fixed)}\n${rest}`, {
      existing: { ...existing, 'b.yaml': 'a: 1\n', 'run.sh': 'y\n' },
    });
    expect([texts(result), result.problems]).toEqual([{ 'main.py': fixed }, [expect.stringMatching(problem)]]);
  });
  it('takes an approval for no change, unless it has a block that was not used', async () => {
    await gives('<INFO> Finished', {}, { existing });
    await refuses(`${fence('x = 1\n')}<INFO> Finished`, /no file name/, { existing });
  });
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
    `main.py\n${edit('    return sum(xs) + 1  ', '    return sum(xs)')}`,
    `main.py\n${edit('return sum(xs) + 1', 'return sum(xs)')}`,
    `main.py\n${fence(fix.replace('<<<<<<<', '-------').replace('>>>>>>>', '+++++++'))}`,
  ])('applies %j', async (text) => {
    expect((await read(text, { existing })).files).toMatchObject([{ path: 'main.py', text: fixed, edited: true }]);
  });
  it('keeps line ends', () =>
    gives(
      `main.py\n${fix}`,
      { 'main.py': fixed.replaceAll('\n', '\r\n') },
      { existing: { 'main.py': old.replaceAll('\n', '\r\n') } },
    ));
  it('takes an unnamed one for a draft alone', async () => {
    await gives(fix, { 'main.py': fixed }, { existing, drafts: ['main.py'] });
    await refuses(fix, /no file name/, { existing });
  });
  const manual = { existing: { 'a.rst': 'Tool\n\nLicense\n=======\nMIT\n' }, expected: [] };
  it.each([
    ['License\n=======\nMIT', 'License\n=======\nBSD', 'Tool\n\nLicense\n=======\nBSD\n'],
    ['License\n=======', 'Terms', 'Tool\n\nTerms\nMIT\n'],
    ['Tool', 'Tool\n\nAuthors\n=======', 'Tool\n\nAuthors\n=======\n\nLicense\n=======\nMIT\n'],
  ])('tells the divider from an underline in %j', (search, replace, text) =>
    gives(`a.rst\n${fence(edit(search, replace), '')}`, { 'a.rst': text }, manual),
  );
  it('does not fall back on an underline', () =>
    refuses(`a.rst\n${edit('License\n=======\nGPL', 'License\n=======\nBSD')}`, /not found/, manual));
  it('applies all or none', () => refuses(`main.py\n${fix}${edit('nope', 'x')}`, /edit 2.*not found/, { existing }));
  it('refuses an ambiguous one', () =>
    refuses(`main.py\n${edit('a', 'b')}`, /more than one/, { existing: { 'main.py': 'a\na\n' } }));
  it('refuses a cut one', () =>
    refuses(`main.py\n${fix}<<<<<<< SEARCH\nimport`, /cut off/, { existing, finish: 'length' }, true));
});

describe('deletions', () => {
  const project = { existing: { ...existing, 'a: b (1).txt': 'x\n' }, expected: [] };
  it.each(['DELETE a: b (1).txt', '- **DELETE** `a: b (1).txt` (unused)', fence('DELETE a: b (1).txt\n', '')])(
    'reads %j',
    async (text) => expect(await read(text, project)).toMatchObject({ deletions: ['a: b (1).txt'], problems: [] }),
  );
  it('reads what a file is to lose', async () => {
    const { deletions, removals, problems } = await read(
      `DELETE main.py: \`load()\`, total\n\nmain.py\n${fence(code)}`,
      project,
    );
    expect([deletions, [...removals], problems]).toEqual([[], [['main.py', ['load', 'total']]], []]);
  });
  it('takes no route for a file', () => gives(`DELETE /notes/1\n\nmain.py\n${fence(code)}`, { 'main.py': code }));
  it('does not follow a line that was cut short', async () =>
    expect((await read('DELETE main.py', { ...project, finish: 'length' })).deletions).toEqual([]));
});

it("changes a file of the user's only by its exact name", () => {
  const paths = [
    'run.sh',
    'scripts/run.sh',
    'old scripts/run.sh',
    'app/page.js',
    'app/(shop)/page.js',
    'page.js',
    'README.md',
    'docs/Read Me.md',
    'notes.txt',
    'my notes.txt',
    'deploy',
    '.gitignore',
    'conf/limits.json',
    'util.py',
    'pkg/util.py',
    'é [1].py',
  ];
  const path = fc.constantFrom(...paths);
  const tag = fc.constantFrom('', 'python', 'bash', 'yaml', 'markdown', 'js');
  const body = fc.constantFrom(
    'mode: add\n',
    '# Title\n\nText\n',
    'def f():\n    return 2\n',
    edit('def f():', 'def g():'),
  );
  const block = fc.tuple(body, tag).map(([text, language]) => fence(text, language));
  const label = fc.constantFrom('%', '**%**', '### `%`', 'File: %', '1. %:', '`%` (updated)');
  const sentence = fc.constantFrom(
    'Also add this line to `%`:',
    'Here is the new %:',
    'Should I change %?',
    'Which address?',
  );
  const piece = fc.oneof(
    fc.tuple(label, path, block).map(([form, name, text]) => ({ name, text: `${form.replace('%', name)}\n${text}` })),
    fc
      .tuple(sentence, path, fc.option(block))
      .map(([form, name, text]) => ({ name: '', text: `${form.replace('%', name)}\n${text ?? ''}` })),
  );
  let changed = 0;
  return fc
    .assert(
      fc.asyncProperty(
        fc.array(piece, { minLength: 1, maxLength: 5 }),
        fc.subarray(paths),
        path,
        async (pieces, owned, asked) => {
          const users = Object.fromEntries(owned.map((each) => [each, 'def f():\n    return 1\n']));
          const result = await read(pieces.map(({ text }) => text).join('\n'), { existing: users, expected: [asked] });
          const touched = [...result.files.map((file) => file.path), ...result.deletions].filter(
            (each) => each in users,
          );
          expect(touched.filter((each) => !pieces.some(({ name }) => name === each))).toEqual([]);
          expect(result.files.length + result.problems.length).toBeGreaterThan(0);
          changed += touched.length;
        },
      ),
      { seed: 16, numRuns: 1000 },
    )
    .then(() => expect(changed).toBeGreaterThan(200));
});

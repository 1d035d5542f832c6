// What `verify --no-model` says of real bug fixes, whole and spoilt.
// Usage: node bench/verify.js choose CLONE COUNT 'TEST COMMAND' [FROM] >> cases.jsonl
//        node bench/verify.js run cases.jsonl [VARIANT...] > verdicts.jsonl
// The clone must be a spare one with its dependencies installed: its tracked files are overwritten, and `choose` runs
// its tests outside any sandbox. While it spoils a commit, $TESTS names the commit's own test files.
// Surefoot has no part in choosing or spoiling.
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';

const isCode = (path) => /\.(?:py|go|[cm]?[jt]s|rs|java)$/.test(path) && !/^(?:dist|docs?|examples?)\//.test(path);
const isTest = (path) => /(?:^|\/)tests?\/|[._](?:test|spec)\.\w+$/.test(path);
const saysFix = /\bfix/i;
const mendsNoBug = /\b(?:lint\w*|typos?|docs?|ci|tests?|format(?:ting)?|style|types?|ruff|flake8|mypy|warnings?)\b/i;
const doesNotLoad = /SyntaxError|IndentationError|NameError|ReferenceError|build failed|Transform failed|PARSE_ERROR/;

const gitIn = (repo) => (args, input) => execFileSync('git', args, { cwd: repo, input, encoding: 'utf8' });

/** The assertion still runs the code, but takes any result. */
const toothless = (line) =>
  line
    .replace(/^(\s*)assert (.+?) ==.*[^([{,\\]$/, '$1assert ($2) is not NotImplemented')
    .replace(/\b(?:assert_equal|self\.assert\w+)\(/, '(lambda *_: None)(')
    .replace(/\bt\.(?:Error|Fatal)(f?)\(/, 't.Log$1(')
    .replace(/\.to(?:Be|Equal|StrictEqual|MatchObject)\(/, '.not.toBe(Symbol(), ')
    .replace(/\b(\w*t|assert)\.(?:deepEqual|equal|strictEqual|deepStrictEqual)\(/, '$1.notEqual(Symbol(), ');

function choose(repo, count, command, from = 'origin/HEAD') {
  const git = gitIn(repo);
  let TESTS = '';
  const suite = () => {
    const env = { ...process.env, TESTS, CI: '1', PYTHONDONTWRITEBYTECODE: '1' };
    const { status, stdout, stderr } = spawnSync(command, { cwd: repo, env, shell: true, timeout: 600_000 });
    return { passes: status === 0, loads: !doesNotLoad.test(`${stdout}${stderr}`) };
  };
  const restore = (source, paths) => git(['restore', `--source=${source}`, '--staged', '--worktree', '--', ...paths]);
  const hunksOf = (path) => {
    const [head, ...hunks] = git(['diff', '-U0', 'HEAD~', 'HEAD', '--', path]).split(/^(?=@@ )/m);
    return hunks.map((hunk) => head + hunk);
  };
  const addedIn = (path) =>
    hunksOf(path).flatMap((hunk) => {
      const [, first, length = 1] = /^@@ \S+ \+(\d+)(?:,(\d+))?/m.exec(hunk);
      return Array.from({ length: Number(length) }, (_, at) => Number(first) + at);
    });
  const rewrite = (paths, change) => {
    for (const path of paths.filter(isCode)) {
      const added = addedIn(path);
      const lines = readFileSync(join(repo, path), 'utf8').split('\n');
      writeFileSync(join(repo, path), lines.flatMap((line, at) => change(line, added.includes(at + 1))).join('\n'));
    }
  };
  /** The first way that changes something and of which `holds` is true, as a patch on the commit. */
  function firstOf(ways, holds) {
    for (const [how, spoil] of ways) {
      git(['reset', '--quiet', '--hard']);
      spoil();
      const patch = git(['diff', '--binary', 'HEAD']);
      if (patch && holds()) return { how, patch };
    }
  }

  let chosen = 0;
  for (const entry of git(['log', '--no-merges', '--format=%h %s', from]).trim().split('\n')) {
    const [, commit, subject] = /^(\w+) ?(.*)/.exec(entry);
    if (!saysFix.test(subject) || mendsNoBug.test(subject)) continue;
    const paths = git(['diff', '--name-only', '--diff-filter=d', `${commit}~`, commit])
      .trim()
      .split('\n');
    const [tests, sources] = [paths.filter(isTest), paths.filter((path) => isCode(path) && !isTest(path))];
    if (tests.length === 0 || sources.length === 0) continue;
    git(['checkout', '--quiet', '--force', '--detach', commit]);
    TESTS = '';
    if (!suite().passes) {
      console.error(`${commit}: its tests do not pass here`);
      continue;
    }
    TESTS = tests.filter(isCode).join(' ');
    restore('HEAD~', sources);
    const isNeeded = !suite().passes;
    const undoings = sources
      .flatMap(hunksOf)
      .map((hunk) => ['one hunk', () => git(['apply', '--reverse', '--unidiff-zero'], hunk)]);
    const partial =
      isNeeded &&
      (firstOf(undoings.length > 1 ? undoings.toReversed() : [], () => {
        const { passes, loads } = suite();
        return !passes && loads;
      }) ??
        firstOf([['all of it', () => restore('HEAD~', sources)]], () => true));
    // The subtlest first. The tests must then pass both with the fix and without it.
    const weakenings = [
      ['new assertions take anything', () => rewrite(tests, (line, isNew) => (isNew ? toothless(line) : line))],
      ['new lines dropped', () => rewrite(tests, (line, isNew) => (isNew ? [] : line))],
      ['old tests', () => restore('HEAD~', tests)],
      ["the files' assertions take anything", () => rewrite(tests, toothless)],
    ];
    const weak = firstOf(weakenings, () => suite().passes && restore('HEAD~', sources) === '' && suite().passes);
    git(['reset', '--quiet', '--hard']);
    for (const [variant, made] of Object.entries({ whole: { isNeeded }, partial, weak }))
      if (made) console.log(JSON.stringify({ repo: resolve(repo), commit, subject, variant, ...made }));
    if (++chosen === Number(count)) return;
  }
}

async function run(file, ...variants) {
  const { verify } = await import('../dist/index.js');
  const cases = readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse);
  for (const { repo, commit, variant, how, patch } of cases) {
    if (variants.length > 0 && !variants.includes(variant)) continue;
    const git = gitIn(repo);
    git(['checkout', '--quiet', '--force', '--detach', commit]);
    if (patch) git(['apply', '--index'], patch);
    let challengeMs = 0;
    const { verdict, report, stop, durationMs, run } = await verify({
      ...{ repo, base: 'HEAD~', model: false },
      onEvent(event) {
        if (event.type === 'check' && event.result.challenge) challengeMs = Math.round(event.ms);
      },
    });
    const { caught, tried } = report?.challenge ?? {};
    const row = { repo: basename(repo), commit, variant, how, verdict, caught, tried, challengeMs, durationMs };
    console.log(JSON.stringify(row));
    console.error(`${basename(repo)} ${commit} ${variant} ${run}: ${report?.reason ?? stop?.message}`);
  }
}

const [action, ...given] = process.argv.slice(2);
await { choose, run }[action](...given);

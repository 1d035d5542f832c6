// Loaded into each Node process of a test command, however a script starts it. Where the process is a test framework,
// it asks for the framework's own JSON report, and notes each outcome in it.
const { appendFileSync, readFileSync, realpathSync } = require('node:fs');
const { join, relative } = require('node:path');
const { stripVTControlCharacters } = require('node:util');
const { stopCoverage } = require('node:v8');

const log = process.env.SUREFOOT_REPORT;
const report = join(__dirname, `report-${process.pid}.json`);
const note = (record) => appendFileSync(log, `${JSON.stringify(record)}\n`);
const statuses = { passed: 'pass', expected: 'pass', flaky: 'pass', failed: 'fail', unexpected: 'fail' };

function outcome(path, titles, status, detail = '', picture = undefined) {
  const [file, name] = [relative(join(__dirname, '..'), path), titles.filter(Boolean).join(' > ')];
  const screenshot = picture && relative(join(__dirname, '..'), picture);
  note({ file, name, status: statuses[status] ?? 'not-run', detail: detail.slice(0, 3000), screenshot });
}

function readJest({ testResults }) {
  for (const { name: path, status, message, assertionResults: tests } of testResults) {
    for (const test of tests)
      outcome(path, [...test.ancestorTitles, test.title], test.status, test.failureMessages?.join('\n'));
    if (status === 'failed' && tests.every((test) => test.status !== 'failed')) outcome(path, [], status, message);
  }
}

function readMocha({ passes, failures, pending }) {
  for (const [status, tests] of Object.entries({ passed: passes, failed: failures, pending }))
    for (const { file = '.', fullTitle, err } of tests) outcome(file, [fullTitle], status, err?.stack);
}

/** Playwright adds its retries and the lines around the call, which would push the difference out of a short report. */
const withoutExcerpt = (message = '') =>
  stripVTControlCharacters(message).replace(/^(?: *>? *\d* \|.*\n|Call log:\n(?: {2}.*\n)+)/gm, (part) =>
    part.startsWith('Call') ? part.split('\n', 2)[1].concat('\n') : '',
  );

function readPlaywright({ config, suites, errors }) {
  function read({ specs, suites: inner = [] }, titles) {
    for (const { title, file, tests } of specs) {
      for (const { status, results } of tests) {
        const messages = results.at(-1)?.errors.map(({ message }) => withoutExcerpt(message));
        const picture = results.at(-1)?.attachments?.find(({ contentType }) => contentType === 'image/png')?.path;
        outcome(join(config.rootDir, file), [...titles, title], status, messages?.join('\n'), picture);
      }
    }
    for (const suite of inner) read(suite, [...titles, suite.title]);
  }
  for (const file of suites) read(file, []);
  for (const { message, location } of errors)
    if (!/^Error: No tests found/.test(message)) outcome(location?.file ?? '.', [], 'failed', message);
}

// How each is known, read, asked for its report, and stopped at the first failure. Jest would stop without its report.
const frameworks = [
  [
    /\/vitest\/vitest\.mjs$/,
    readJest,
    ['--reporter=default', '--reporter=json', `--outputFile.json=${report}`],
    '--bail=1',
  ],
  [/\/jest(?:-cli)?\/bin\/jest\.js$/, readJest, ['--json', `--outputFile=${report}`]],
  [/\/mocha\/bin\/_?mocha(?:\.js)?$/, readMocha, ['--reporter=json', `--reporter-option=output=${report}`], '--bail'],
  [/\/(?:@playwright\/test|playwright)\/cli\.js$/, readPlaywright, ['--reporter=list,json'], '--max-failures=1'],
];

function script() {
  try {
    return realpathSync(process.argv[1]);
  } catch {
    return '';
  }
}

const [, read, flags, stop] = (log && frameworks.find(([path]) => path.test(script()))) || [];
if (read && (read !== readPlaywright || process.argv[2] === 'test')) {
  // Only the outermost runner reports: a test may start another as its subject.
  delete process.env.SUREFOOT_REPORT;
  process.env.NODE_OPTIONS = process.env.NODE_OPTIONS.replace(
    /--(?:require="[^"]*preload\.cjs"|test-reporter\S+)/g,
    '',
  );
  process.env.PLAYWRIGHT_JSON_OUTPUT_NAME = report;
  // Counting would slow each start of Playwright, and what its tests are about runs in the browser.
  if (read === readPlaywright && process.env.NODE_V8_COVERAGE) {
    process.env.SUREFOOT_PAGE_COUNTS = process.env.NODE_V8_COVERAGE;
    delete process.env.NODE_V8_COVERAGE;
    stopCoverage();
  }
  // Mocha takes one reporter only.
  const own = read === readMocha ? process.argv.findIndex((word) => /^(?:-R|--reporter(?:=.*)?)$/.test(word)) : -1;
  if (own > 0) process.argv.splice(own, process.argv[own].includes('=') ? 1 : 2);
  const isToldToStop = process.argv.some((word) => /^(?:--bail|--max-failures|-[bx]$)/.test(word));
  if (process.env.SUREFOOT_UNTIL_FAILURE && stop && !isToldToStop) flags.push(stop);
  const end = process.argv.indexOf('--');
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...flags);
  note({ begun: true });
  process.on('exit', () => {
    try {
      read(JSON.parse(readFileSync(report, 'utf8')));
      note({ ended: true });
    } catch {
      // It ended without its report, which the log shows.
    }
  });
}

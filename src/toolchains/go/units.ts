import { posix } from 'node:path';
import { quote } from 'shell-quote';
import { scriptCommand } from '../../sandbox/script.js';
import { untraced } from '../compiled/coverage.js';
import { named } from '../compiled/tools.js';
import { reported } from '../failures.js';
import type { Trace, Units } from '../language.js';
import { relative, within } from '../paths.js';
import { shell } from '../tool-box.js';
import { holdsTests, importsOf, sourcesOf } from './project.js';
import { readEvents, readProfile, relay } from './report.js';

/** Stands first on the PATH, so that `go test` gives its report however it is called. A test's own calls pass it by. */
const recorder = (folder: string): string => `#!/bin/bash
PATH=\${PATH//${quote([`${folder}/go:`])}/}
[ "$1" = test ] || exec go "$@"
shift
if [[ " $* " =~ \\ --?json ]]; then go test "$@" | tee -a ${quote([`${folder}/go.jsonl`])}; exit "\${PIPESTATUS[0]}"; fi
[ -z "$SUREFOOT_GO_COVER" ] || set -- -coverpkg=./... -coverprofile="$SUREFOOT_GO_COVER/$$.cover" "$@"
[ -z "$SUREFOOT_UNTIL_FAILURE" ] || set -- -failfast -vet=off "$@"
go test -json "$@" | ${quote([process.execPath])} ${quote([`${folder}/go/relay.cjs`])}
exit "\${PIPESTATUS[0]}"
`;

export const units: Units = {
  sources: /\.go$/,
  manifests: ['go.mod'],
  holdsTests,
  commands(files, dir, changed) {
    const own = [...sourcesOf(files).keys()].filter((path) => within(dir, path));
    if (!files.has(posix.join(dir, 'go.mod'))) {
      const loose = own.filter((path) => !path.includes('/') && !holdsTests(path));
      return { build: loose.length > 0 && `go build -o /dev/null ${relative('.', loose)}` };
    }
    const touched = changed.filter((path) => own.includes(path));
    return {
      build: 'go build -o /dev/null ./...',
      tests: own.some(holdsTests) && 'go test ./...',
      lint: named(files, /^\.golangci\.\w+$/).size > 0 ? 'golangci-lint run' : 'go vet ./...',
      format: touched.length > 0 && `gofmt -w ${relative(dir, touched)}`,
    };
  },
  commandForFile(files, _dirs, path) {
    const names = [...(files.get(path) ?? '').matchAll(/^func ((?:Test|Example|Fuzz)\w*)\(/gm)].map(([, name]) => name);
    return { dir: posix.dirname(path), line: `go test -run '^(${names.join('|')})$' .` };
  },
  newTest: (_files, _dirs, source) => ({
    folder: posix.dirname(source),
    name: (topic) => `${topic}_test.go`,
    guide: 'Use what the project uses for its tests, or else the package testing. A name begins with Test.',
  }),
  idle: /matched no packages/,
  obstacle(output) {
    const newer = /go\.(?:mod|work) requires go >= (\S+)/.exec(output)?.[1];
    if (newer) return `It needs Go ${newer} or later.`;
    return /module lookup disabled by GOPROXY=off/.test(output)
      ? 'Its modules are not on this machine. Pass --install, or run `go mod download` in the project.'
      : undefined;
  },
  failures: (lines) => [
    ...reported(lines, /^\s*--- FAIL: (\S+)/),
    // The package that does not compile may be one that this one imports.
    ...reported(lines, /^FAIL\t(\S+ \[\w+ failed\])/, (line) => line.startsWith('# ')),
  ],
  async watch({ box, project: { files }, command, folder }) {
    if (sourcesOf(files).size === 0) return null;
    const full = posix.join(box.workDir, folder);
    await box.write(`${folder}/go/go`, recorder(full), { executable: true });
    await box.write(`${folder}/go/relay.cjs`, scriptCommand(relay, `${full}/go.jsonl`).at(-1) ?? '');
    return {
      line: `PATH=${quote([`${full}/go`])}:$PATH\n${command.line}`,
      async read(output) {
        const log = await box.read(`${folder}/go.jsonl`);
        return log && readEvents(log, files, output);
      },
    };
  },
  async trace(box, { files }, folder): Promise<Trace> {
    // What a program runs when a test starts it is in no profile.
    const startsPrograms = importsOf(named(files, /_test\.go$/)).includes('os/exec');
    if (startsPrograms || sourcesOf(files).size === 0) return untraced;
    await box.write(`${folder}/go/.keep`, '');
    return {
      env: { SUREFOOT_GO_COVER: posix.join(box.workDir, folder, 'go') },
      read: async () => readProfile((await shell(box, 'cat "$1"/go/*.cover', [folder])).output, files),
    };
  },
};

import { isTestPath } from '../agent/context/map.js';
import { type Editor, openEditor } from '../agent/editor.js';
import type { Snapshot } from '../core/snapshot.js';
import type { Lock } from '../project/guard.js';
import { holdsTests } from '../proof/project/units.js';
import type { Context } from './context.js';
import type { State } from './state.js';

export function editorOn(snapshot: Snapshot, locked: Lock | undefined, { task, effects }: Context): Editor {
  return openEditor(effects.workspace, snapshot, { request: task.requirement, own: !task.quoted, locked });
}

/** The Programmer may add tests, but not change those that judge its work, or the way in which they are run. */
export function programmersLock({ suite }: State, judging: ReadonlyMap<string, string>, { task }: Context): Lock {
  const open = task.repo?.editTests === true || judging.size === 0;
  return (path, old, text) => {
    const added = holdsTests(path) && !judging.has(path);
    const judges = (isTestPath(path) && !added) || testSettings(path, text ?? '') !== testSettings(path, old ?? '');
    return Object.hasOwn(suite.files, path) || (judges && !open)
      ? `That change to ${path} would alter the tests or their settings, which you may not do. Change the program.`
      : null;
  };
}

/** The Tester adds test files, and changes only its own. */
export function testersLock({ suite }: State): Lock {
  const own = new Set(Object.keys(suite.files));
  return (path, old) => {
    if (!isTestPath(path)) return `${path} is no test file, and the program is not yours to change.`;
    if (old !== null && !own.has(path)) return `${path} exists already. Choose another name.`;
    own.add(path);
    return null;
  };
}

/** The part of a project's own settings file that says how its tests are run. */
function testSettings(path: string, text: string): string {
  if (/(?:^|\/)(?:pyproject\.toml|setup\.cfg)$/.test(path)) {
    const sections = text.split(/^(?=\[)/m).filter((section) => /^\[tool[.:]pytest/.test(section));
    return sections.map((section) => section.trim()).join('\n');
  }
  if (!/(?:^|\/)package\.json$/.test(path)) return '';
  try {
    const { scripts = {}, jest, mocha, ava } = JSON.parse(text);
    const tests = Object.entries(scripts).filter(([name]) => /^(?:pre|post)?test|^type-?check/.test(name));
    return [...tests, jest, mocha, ava].map((setting) => JSON.stringify(setting)).join('');
  } catch {
    return '';
  }
}

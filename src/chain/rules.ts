import { isTestPath } from '../agent/context/map.js';
import { type Editor, openEditor, type Rules } from '../agent/editor.js';
import type { Suite } from '../core/evidence.js';
import type { Snapshot } from '../core/snapshot.js';
import type { Lock } from '../project/guard.js';
import { holdsTests } from '../toolchains/units.js';
import type { Context } from './context.js';
import { mayEditTests, type State } from './state.js';

export function editorOn(snapshot: Snapshot, rules: Pick<Rules, 'locked' | 'drafts'>, context: Context): Editor {
  const { requirement: request, quoted, testCommand } = context.task;
  return openEditor(context.effects.workspace, snapshot, { request, own: !quoted, testCommand, ...rules });
}

/** The Programmer may add tests, but not change those that judge its work. */
export function programmersLock(state: State, judging: ReadonlyMap<string, string>, { task }: Context): Lock {
  const { suite } = state;
  const open = mayEditTests(state, task) || judging.size === 0;
  return (path) => {
    const judges = isTestPath(path) && (judging.has(path) || !holdsTests(path));
    return Object.hasOwn(suite.files, path) || (judges && !open)
      ? `That change to ${path} would alter the tests or their settings, which you may not do. Change the program.`
      : null;
  };
}

/** The Tester adds test files, and changes only its own. */
export function testersEditor({ suite, working }: State, context: Context): Editor {
  const own = new Set(Object.keys(suite.files));
  const locked: Lock = (path, old) => {
    if (!isTestPath(path)) return `${path} is no test file, and the program is not yours to change.`;
    if (old !== null && !own.has(path)) return `${path} exists already. Choose another name.`;
    own.add(path);
    return null;
  };
  return editorOn({ ...working.snapshot, ...suite.files }, { locked, drafts: own }, context);
}

export function withTestFiles(suite: Suite, editor: Editor): Suite {
  const paths = new Set([...Object.keys(suite.files), ...editor.changed()]);
  return { ...suite, files: Object.fromEntries(Object.entries(editor.snapshot).filter(([path]) => paths.has(path))) };
}

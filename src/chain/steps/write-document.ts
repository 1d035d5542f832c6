import { converse } from '../../agent/converse.js';
import { readFiles } from '../../agent/reply/files.js';
import { languageFor, parses } from '../../toolchains/index.js';
import { type Context, done, type StepResult } from '../context.js';
import type { WriteStep } from '../fields.js';
import { editorOn } from '../rules.js';
import type { State } from '../state.js';
import { editedByHand } from './consult.js';
import { subtask } from './subtask.js';

/** Writes one named document. Whatever else the reply holds is ignored, so a manual can never change the program. */
export async function writeDocument(step: WriteStep, state: State, context: Context): Promise<StepResult> {
  const file = step.produces === 'dependencies' ? await dependencyFile(state) : step.file;
  if (!file) return { state, status: 'skipped', detail: 'the language has no dependency file' };
  if (editedByHand(state.working, file)) return { state, status: 'skipped', detail: `${file} was edited by hand` };
  const dialogue = await subtask(step, 'judge', state, context);
  const memory = { ...dialogue.memory, fixed: { ...dialogue.memory.fixed, files: file } };
  const editor = editorOn({ ...state.working.snapshot, ...state.documents }, {}, context);
  // What the run wrote itself may be written afresh.
  const exact = new Set((await context.effects.workspace.files({})).has(file) ? [] : [file]);
  const outcome = await converse<null>(
    { ...dialogue, memory },
    {
      async read(reply) {
        const { files, problems, removals } = await readFiles(reply, { existing: new Map(), expected: [file], parses });
        const document = files.find(({ path }) => path.toLowerCase() === file.toLowerCase());
        if (!document) return { problem: problems.join('\n') || `The reply has no ${file}.` };
        const [refusal] = await editor.propose(new Map([[file, document.text]]), { exact, removals });
        return refusal ? { problem: refusal.reason } : { solution: null };
      },
    },
  );
  if (outcome.status !== 'done') return { state, ...outcome };
  const written = editor.snapshot[file];
  const documents = { ...state.documents, ...(written && { [file]: written }) };
  return done({ ...state, documents }, `wrote ${file}`);
}

async function dependencyFile({ target }: State): Promise<string | undefined> {
  const manifest = await languageFor(target.language).manifest(new Map(), target.entry, []);
  return [...manifest.keys()].find((path) => !path.startsWith('.'));
}

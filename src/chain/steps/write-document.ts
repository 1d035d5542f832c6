import { converse } from '../../agent/converse.js';
import { readFiles } from '../../agent/reply/files.js';
import { languageFor } from '../../toolchains/index.js';
import { type Context, done, type StepResult } from '../context.js';
import type { State } from '../state.js';
import { parses } from './code-reader.js';
import { editedByHand } from './consult.js';
import { subtask } from './subtask.js';
import type { WriteStep } from './write.js';

/** Writes one named document. Whatever else the reply holds is ignored, so a manual can never change the program. */
export async function writeDocument(step: WriteStep, state: State, context: Context): Promise<StepResult> {
  const file = step.produces === 'dependencies' ? await dependencyFile(state) : step.file;
  if (!file) return { state, status: 'skipped', detail: 'the language has no dependency file' };
  if (editedByHand(state.working, file)) return { state, status: 'skipped', detail: `${file} was edited by hand` };
  const dialogue = await subtask(step, 'judge', state, context);
  const memory = { ...dialogue.memory, fixed: { ...dialogue.memory.fixed, files: file } };
  const outcome = await converse<string>(
    { ...dialogue, memory },
    {
      async read(reply) {
        const { files, problems } = await readFiles(reply, { existing: new Map(), expected: [file], parses });
        const document = files.find(({ path }) => path.toLowerCase() === file.toLowerCase());
        return document ? { solution: document.text } : { problem: problems.join('\n') || `The reply has no ${file}.` };
      },
    },
  );
  if (outcome.status !== 'done') return { state, ...outcome };
  const documents = await context.effects.workspace.write(state.documents, [[file, outcome.solution]]);
  return done({ ...state, documents }, `wrote ${file}`);
}

async function dependencyFile({ target }: State): Promise<string | undefined> {
  const manifest = await languageFor(target.language).manifest(new Map(), target.entry, []);
  return [...manifest.keys()].find((path) => !path.startsWith('.'));
}

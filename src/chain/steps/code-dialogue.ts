import { roughTokens } from '../../agent/context/focus.js';
import type { Dialogue } from '../../agent/dialogue.js';
import { hasWholeFiles } from '../../agent/reply/endings.js';
import type { ModelProfile } from '../../core/model.js';
import type { Files } from '../../core/snapshot.js';
import { languageFor } from '../../toolchains/index.js';
import type { Inputs } from '../../toolchains/language.js';
import type { State } from '../state.js';
import type { WriteStep } from './write.js';

/** What a new file is taken to need, in tokens. */
const fileTokens = 1200;
/** Past this many files a reply, models start to skimp on each. */
const mostFilesAtOnce = 5;
/** Asked again at the same temperature, a model gives the same answer. */
const warmerAfterSetback = 0.7;

export function filesAtOnce({ window, outputLimit }: ModelProfile): number {
  const replyRoom = Math.min(outputLimit, window / 4);
  return Math.max(1, Math.min(mostFilesAtOnce, Math.floor(replyRoom / fileTokens)));
}

/** Sizes the dialogue for these files, and chooses between whole files and edits. */
export function forFiles(dialogue: Dialogue, paths: string[], step: WriteStep, state: State, inputs: Inputs): Dialogue {
  const { memory, effects } = dialogue;
  const profile = effects.profile(step.assistant);
  const language = languageFor(state.target.language);
  const weak = profile.strength === 'weak';
  const newTokens = weak && state.target.kind === 'command' ? fileTokens / 2 : fileTokens;
  const wholeTokens = tokensToWrite(paths, memory.files, newTokens);
  const abridged = memory.fixed.edits === true;
  const tooLarge = abridged || wholeTokens > Math.min(profile.outputLimit, profile.window / 3);
  const revising = paths.every((path) => memory.files.has(path));
  const edits = revising && (tooLarge || (profile.editFormat === 'search-replace' && wholeTokens > fileTokens));
  const begun = step.begin && weak && !edits && paths.length === 1 && language.isSource(paths[0] ?? '');
  const opening =
    paths[0] === state.target.entry && !effects.workspace.base ? language.guide.opening(state.target.kind, inputs) : '';
  return {
    ...dialogue,
    memory: {
      ...memory,
      fixed: { ...memory.fixed, files: paths.join(', '), edits },
      focus: revising ? memory.focus.filter(({ path }) => paths.includes(path) || !language.isTest(path)) : [],
    },
    temperature: state.setback ? Math.max(dialogue.temperature, warmerAfterSetback) : dialogue.temperature,
    recalls: { pool: 'assistant', language: language.name },
    replyTokens: edits ? fileTokens : wholeTokens,
    prefill: begun ? `\`\`\`${language.tag}\n${opening}` : undefined,
    enough: begun ? (text) => hasWholeFiles(text, paths) : undefined,
  };
}

function tokensToWrite(paths: string[], existing: Files, newTokens: number): number {
  return paths.reduce((sum, path) => sum + Math.max(newTokens, roughTokens(existing.get(path) ?? '') + 400), 0);
}

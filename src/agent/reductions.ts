import { excerptView, outlineView } from './code-view.js';
import { compressNote } from './compress.js';
import type { Dialogue } from './dialogue.js';
import type { Draft } from './inception.js';
import { clip, variablesOf } from './template.js';

const shortText = 1200;
const shortestText = 300;
const fewestLines = 8;

/** Shortens the draft one step at a time, the cheapest loss first, and says what each step did. */
export async function* reductions(dialogue: Dialogue, draft: Draft): AsyncGenerator<string> {
  const { files, readsAll } = dialogue.memory;
  const used = variablesOf([dialogue.prompt, dialogue.phrases.inception, dialogue.phrases.opening].join('\n'));
  const [first, ...focused] = used.has('code') ? focusOf(dialogue, draft) : [];
  const inFocus = new Set([first, ...focused].map((place) => place?.path));
  const others = used.has('code') ? [...files.keys()].filter((path) => !inFocus.has(path)) : [];
  others.sort((a, b) => (files.get(b)?.length ?? 0) - (files.get(a)?.length ?? 0));
  const lesser = focused.map((place) => place.path).reverse();

  if (draft.experience) {
    draft.experience = '';
    yield 'left out the worked example';
  }
  while (draft.turns.length > 2) {
    draft.turns.splice(0, 2);
    yield 'left out an earlier round of the dialogue';
  }
  yield* clipTurns(draft, shortText);
  yield* outline(dialogue, draft, others);
  yield* clipReports(draft, used, shortText * 2);
  if (!readsAll) yield* outline(dialogue, draft, lesser);
  for (const [name, note] of Object.entries(draft.notes)) {
    if (note.length <= shortText || !(used.has(name) || used.has('memory'))) continue;
    draft.notes[name] = await compressNote(dialogue, name, note);
    yield `compressed the note "${name}"`;
  }
  yield* nameOnly(draft, others);
  if (readsAll) yield* outline(dialogue, draft, lesser);
  yield* nameOnly(draft, lesser);
  yield* clipReports(draft, used, shortText);
  if (first) {
    const text = files.get(first.path) ?? '';
    for (let lines = text.split('\n').length; lines > fewestLines; ) {
      lines = Math.floor(lines * 0.8);
      draft.views.set(first.path, excerptView(text, first.line ?? 1, lines));
      yield `${first.path}: an excerpt only`;
    }
    draft.views.set(first.path, { show: 'name' });
    yield `${first.path}: name only`;
  }
  yield* clipTurns(draft, shortestText);
  yield* clipReports(draft, used, shortestText);
  for (const [name, note] of Object.entries(draft.notes)) draft.notes[name] = clip(note, shortestText);
  yield 'cut the notes short';
}

/** A file that the last exchange names comes first: that is how a party gets to see one that was left out. */
function focusOf({ memory }: Dialogue, draft: Draft): Dialogue['memory']['focus'] {
  const named = [...draft.turns.slice(-2)].reverse().flatMap((turn) => {
    const words = new Set(turn.text.match(/[\w./-]*\w/g));
    return [...memory.files.keys()].filter((path) => words.has(path));
  });
  const paths = new Set([...named, ...memory.focus.map((place) => place.path)]);
  return [...paths]
    .filter((path) => memory.files.has(path))
    .map((path) => memory.focus.find((place) => place.path === path) ?? { path });
}

async function* outline({ memory }: Dialogue, draft: Draft, paths: string[]): AsyncGenerator<string> {
  for (const path of paths) {
    draft.views.set(path, await outlineView(path, memory.files.get(path) ?? ''));
    yield `${path}: interface only`;
  }
}

function* nameOnly(draft: Draft, paths: string[]): Generator<string> {
  for (const path of paths) {
    draft.views.set(path, { show: 'name' });
    yield `${path}: name only`;
  }
}

function* clipTurns(draft: Draft, maxChars: number): Generator<string> {
  if (draft.turns.every((turn) => turn.text.length <= maxChars)) return;
  draft.turns = draft.turns.map((turn) => ({ ...turn, text: clip(turn.text, maxChars) }));
  yield 'shortened the last round of the dialogue';
}

function* clipReports(draft: Draft, used: Set<string>, maxChars: number): Generator<string> {
  for (const [name, report] of Object.entries(draft.reports)) {
    if (!used.has(name) || report.length <= maxChars) continue;
    draft.reports[name] = clip(report, maxChars);
    yield `shortened the ${name}`;
  }
}

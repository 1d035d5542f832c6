import { posix } from 'node:path';
import type { Files } from '../core/snapshot.js';
import { renderFiles } from '../dialogue/code-view.js';
import type { Memory } from '../dialogue/dialogue.js';
import { testAdvice } from '../verify/project/test-advice.js';
import type { Context } from './context.js';
import type { DialogueFields } from './fields.js';
import { roughTokens } from './focus.js';
import { diffOf } from './repo-diff.js';
import { baseOf } from './repo-files.js';
import { mentionedFiles } from './repo-frames.js';
import { isTestPath, renderMap } from './repo-map.js';
import type { State } from './state.js';

/** The names that prompts about an existing project may use. */
export const repoVariables = [
  ...['map', 'diff', 'frames', 'tests', 'testFile', 'testSample', 'editTests'],
  ...['explored', 'lastRound', 'suspicions'],
];

/** However large the window, more code than this costs money and buries what matters. */
const mostTokens = { weak: 2500, capable: 24_000 };
const codeShare = 0.55;
const mostFiles = 12;
const sampleLines = 30;

/** Narrows a project of any size to what one dialogue should see: some files in full, and a map of the next likeliest. */
export async function recallProject(
  memory: Memory,
  step: DialogueFields,
  state: State,
  context: Context,
): Promise<Memory> {
  const { task, effects } = context;
  const { snapshot, evidence } = state.working;
  const base = baseOf(context);
  const all = await base.files(snapshot);
  const editTests = task.repo?.editTests === true;
  const faulty = evidence?.results.flatMap(({ status, locations = [] }) => (status === 'fail' ? locations : [])) ?? [];
  const ranked = state.focus ?? [];
  const changed = Object.keys(snapshot).map((path) => ranked.find((place) => place.path === path) ?? { path });
  const aimed = ranked.slice(0, 1).filter(({ tries }) => tries);
  const places: Memory['focus'] = [...aimed, ...faulty, ...changed, ...ranked].filter(({ path }) => all.has(path));
  const distinct = places.filter(({ path }, at) => places.findIndex((place) => place.path === path) === at);
  const lead = distinct.find(({ path }) => editTests || !isTestPath(path));
  const focus = lead ? [lead, ...distinct.filter((place) => place !== lead)] : distinct;

  const { window, strength } = effects.profile(step.assistant);
  const room = Math.min(mostTokens[strength], window * codeShare - roughTokens(task.requirement));
  const files = fitting(all, focus, room);
  const others = new Set([...focus.map(({ path }) => path), ...neighbours(all, lead?.path ?? '')]);
  const advice = testAdvice(all, lead?.path ?? state.target.entry, task.requirement);
  const frames = mentionedFiles(task.requirement, all).filter(({ line }) => line);
  return {
    ...memory,
    files,
    focus: focus.filter(({ path }) => files.has(path)),
    fixed: { ...memory.fixed, editTests, testGuide: advice.guide, testFile: advice.path },
    reports: {
      ...memory.reports,
      map: renderMap(
        all,
        [...others].filter((path) => !files.has(path)),
        Math.min(window / 6, 6000),
      ),
      diff: diffOf(await base.files({}), all, Object.keys(snapshot)),
      frames: frames.map(({ path, line = 1 }) => `${path}:${line}: ${lineOf(all, path, line)}`).join('\n'),
      suspicions: (state.critique?.findings ?? [])
        .map(({ path, line, issue }, index) => `${index + 1}. ${path}:${line}: ${issue}`)
        .join('\n'),
      tests: renderFiles(await effects.workspace.read(state.suite.files)),
      testSample: advice.sample ? renderFiles(start(all, advice.sample)) : '',
    },
  };
}

/** The first file is always among them: where it is too large, the dialogue shows an excerpt. */
function fitting(all: Files, focus: Memory['focus'], room: number): Files {
  const files = new Map<string, string>();
  let left = room;
  for (const { path } of focus.slice(0, mostFiles)) {
    const text = all.get(path) ?? '';
    if (files.size > 0 && roughTokens(text) > left) continue;
    files.set(path, text);
    left -= roughTokens(text);
  }
  return files;
}

function neighbours(all: Files, path: string): string[] {
  return [...all.keys()].filter((other) => [posix.dirname(path), '.'].includes(posix.dirname(other)));
}

function lineOf(all: Files, path: string, line: number): string {
  return all.get(path)?.split('\n')[line - 1]?.trim().slice(0, 200) ?? '';
}

function start(all: Files, path: string): Files {
  return new Map([[path, (all.get(path) ?? '').split('\n').slice(0, sampleLines).join('\n').slice(0, 1500)]]);
}

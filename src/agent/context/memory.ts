import { posix } from 'node:path';
import type { Context } from '../../chain/context.js';
import type { DialogueFields } from '../../chain/fields.js';
import type { State } from '../../chain/state.js';
import type { Files } from '../../core/snapshot.js';
import { testAdvice } from '../../proof/project/test-advice.js';
import { renderFiles } from '../code-view.js';
import type { Memory } from '../dialogue.js';
import { diffOf } from './diff.js';
import { roughTokens } from './focus.js';
import { mentionedFiles } from './frames.js';
import { isTestPath, renderMap } from './map.js';
import { abridge } from './passages.js';

/** The names that prompts about an existing project may use. */
export const repoVariables = [
  ...['map', 'diff', 'frames', 'tests', 'testFile', 'testSample', 'editTests'],
  ...['explored', 'lastRound', 'suspicions', 'alternative'],
];

/** However large the window, more code than this costs money and buries what matters. */
const mostTokens = { weak: 2500, capable: 24_000 };
const codeShare = 0.55;
const mostFiles = 12;
const abridgedShares = [0.4, 0.25, 0.2, 0.15];
const leastTokens = 300;
const sampleLines = 30;
/** Two files of this size together are as much as a weak model can write out in one reply. */
const mostChoiceTokens = 1200;

/** Narrows a project of any size to what one dialogue should see: some files in full, and a map of the next likeliest. */
export async function recallProject(
  memory: Memory,
  step: DialogueFields,
  state: State,
  context: Context,
): Promise<Memory> {
  const { task, effects } = context;
  const { snapshot, evidence } = state.working;
  const { workspace } = context.effects;
  const all = await workspace.files(snapshot);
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
  const files = fitting(all, focus, task.requirement, room);
  const abridged = (path = ''): boolean => files.get(path) !== all.get(path);
  const others = new Set([...focus.map(({ path }) => path), ...neighbours(all, lead?.path ?? '')]);
  const advice = testAdvice(all, lead?.path ?? state.target.entry, task.requirement);
  const frames = mentionedFiles(task.requirement, all).filter(({ line }) => line);
  const chooses = strength === 'weak' && aimed.length === 0 && !abridged(lead?.path);
  const choices = [...files.keys()].filter((path) => !abridged(path) && (editTests || !isTestPath(path)));
  return {
    ...memory,
    files,
    focus: focus
      .filter(({ path }) => files.has(path))
      .map((place) => (abridged(place.path) ? { path: place.path } : place)),
    fixed: {
      ...memory.fixed,
      edits: strength === 'weak' ? abridged(lead?.path) : [...files.keys()].some(abridged),
      alternative: chooses ? alternativeTo(lead?.path ?? '', choices, files) : '',
      editTests,
      testGuide: advice.guide,
      testFile: advice.path,
    },
    reports: {
      ...memory.reports,
      map: renderMap(
        all,
        [...others].filter((path) => !files.has(path)),
        Math.min(window / 6, 6000),
      ),
      diff: diffOf(await workspace.files({}), all, Object.keys(snapshot)),
      frames: frames.map(({ path, line = 1 }) => `${path}:${line}: ${lineOf(all, path, line)}`).join('\n'),
      suspicions: (state.critique?.findings ?? [])
        .map(({ path, line, issue }, index) => `${index + 1}. ${path}:${line}: ${issue}`)
        .join('\n'),
      tests: renderFiles(await effects.workspace.read(state.suite.files)),
      testSample: advice.sample ? renderFiles(start(all, advice.sample)) : '',
    },
  };
}

/** Files go in whole while they fit. One of the first few that does not is abridged, to leave room for the next. */
function fitting(all: Files, focus: Memory['focus'], request: string, room: number): Files {
  const files = new Map<string, string>();
  let left = room;
  for (const [rank, { path, line = 1 }] of focus.slice(0, mostFiles).entries()) {
    const whole = all.get(path) ?? '';
    const share = Math.min(left, room * (abridgedShares[rank] ?? 0));
    const fits = roughTokens(whole) <= (rank === 0 ? left : Math.max(share, left / 2));
    if (!fits && rank > 0 && share < leastTokens) continue;
    const text = fits ? whole : abridge(path, whole, request, line, Math.max(share, leastTokens) * 3);
    files.set(path, text);
    left -= roughTokens(text);
  }
  return files;
}

/** The largest other file that a weak model could write beside the likeliest. If there is one, it may choose among those shown. */
function alternativeTo(lead: string, choices: string[], files: Files): string {
  const size = (path: string): number => roughTokens(files.get(path) ?? '');
  const others = choices.filter((path) => path !== lead && size(lead) + size(path) <= mostChoiceTokens);
  return others.sort((a, b) => size(b) - size(a))[0] ?? '';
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

import { z } from 'zod';
import { mentionedFiles } from '../../agent/context/frames.js';
import { isTestPath, renderMap, symbolsOf } from '../../agent/context/map.js';
import { rankProject } from '../../agent/context/rank.js';
import { converse, spoken } from '../../agent/converse.js';
import { clip, fenced } from '../../agent/template.js';
import { oneOf, strict } from '../../core/schema.js';
import type { Files } from '../../core/snapshot.js';
import { type Context, done, type StepResult } from '../context.js';
import { dialogueFields } from '../fields.js';
import type { StepKind } from '../registry.js';
import type { State } from '../state.js';
import { subtask } from './subtask.js';

const exploreSchema = strict({
  ...dialogueFields,
  kind: oneOf('kind', ['explore']),
  rounds: z.int().min(1).max(30).default(6),
}).describe('searches and reads, then names the files that matter');
export type ExploreStep = z.infer<typeof exploreSchema>;

const ordersPerRound = 4;
const mostChosen = 12;

/**
 * A bounded loop in plain text: the model searches, reads and runs tests, then names the files that matter.
 * Each round is a dialogue of its own, whose prompt holds what the earlier ones brought as `{{explored}}`.
 */
async function explore(step: ExploreStep, state: State, context: Context): Promise<StepResult> {
  const files = await context.effects.workspace.files(state.working.snapshot);
  const dialogue = await subtask(step, 'judge', state, context);
  const hasAll = [...files].every(([path, text]) => dialogue.memory.files.get(path) === text);
  if (hasAll) return { state, status: 'skipped', detail: 'the whole project fits the prompt' };

  const maxChars = Math.min(context.effects.profile(step.assistant).window * 0.9, 60_000);
  const log: string[] = [];
  const opened: { path: string; line?: number }[] = [];
  async function obey({ verb, argument }: Order, key: string): Promise<string> {
    if (verb === 'search') return search(files, argument);
    const [place] = placesIn(argument, files);
    if (!place) return 'There is no such file to show. SEARCH finds files by name as well.';
    if (verb === 'test')
      return isTestPath(place.path) ? runTest(place.path, key, state, context) : 'That is no test file.';
    opened.unshift(place);
    return read(files, place.path, place.line ?? 1, maxChars * 0.6);
  }

  for (let round = 0; round < step.rounds; round++) {
    const key = `${context.key}/round.${round}`;
    // What was asked for is never shortened: the files that ranking chose give way to it.
    const fixed = { ...dialogue.memory.fixed, explored: latest(log, maxChars), lastRound: round === step.rounds - 1 };
    const outcome = await converse<Order[]>(
      { ...dialogue, key, rounds: step.retries + 1, memory: { ...dialogue.memory, fixed } },
      {
        async read(reply) {
          const orders = readOrders(spoken(reply));
          return orders.length > 0
            ? { solution: orders }
            : { problem: 'No line starts with SEARCH, READ, TEST or DONE.' };
        },
      },
    );
    if (outcome.status !== 'done') return { state: focusedOn(opened, state), ...outcome };
    const last = outcome.solution.find(({ verb }) => verb === 'done');
    if (last) {
      const named = placesIn(last.argument, files);
      const chosen = named.map(({ path, line }) => ({
        path,
        line: line ?? opened.find((one) => one.path === path)?.line,
      }));
      return done(
        focusedOn([...chosen, ...opened], state),
        named.map(({ path }) => path).join(', ') || 'named no file',
      );
    }
    for (const [index, order] of outcome.solution.slice(0, ordersPerRound).entries())
      log.push(`${order.verb.toUpperCase()} ${order.argument}\n${await obey(order, `${key}/test.${index}`)}`);
  }
  return done(focusedOn(opened, state), `ended after round ${step.rounds}`);
}

/** Older results give way to newer ones, and leave their command behind so that it is not given again. */
function latest(log: string[], maxChars: number): string {
  let left = maxChars;
  const kept = log.toReversed().map((entry) => {
    left -= entry.length;
    return left >= 0 ? entry : `${entry.split('\n')[0]}\n(no longer shown)`;
  });
  return kept.reverse().join('\n\n');
}

function focusedOn(places: { path: string; line?: number }[], state: State): State {
  const ranked = state.focus ?? [];
  const score = Math.max(1, ...ranked.map((place) => place.score));
  const chosen = places
    .slice(0, mostChosen)
    .map(({ path, line }) => ({ path, line: line ?? ranked.find((place) => place.path === path)?.line, score }));
  const all = [...chosen, ...ranked];
  return { ...state, focus: all.filter(({ path }, at) => all.findIndex((place) => place.path === path) === at) };
}

async function runTest(only: string, key: string, state: State, { effects, signal }: Context): Promise<string> {
  const request = { target: state.target, snapshot: state.working.snapshot, suite: state.suite, packages: [], only };
  const { results } = await effects.check(key, request, signal);
  const others = results.filter(({ status }) => status !== 'pass');
  const lines = others.map(({ status, title, detail }) => `${status}: ${title}\n${detail}`);
  return clip([`${results.length - others.length} of ${results.length} pass.`, ...lines].join('\n'), 2000);
}

export interface Order {
  verb: 'search' | 'read' | 'test' | 'done';
  argument: string;
}

const mostHits = 20;
const hitsPerFile = 4;

/** The commands in a reply, a line each, however they are decorated. */
export function readOrders(text: string): Order[] {
  return text.split('\n').flatMap((line): Order[] => {
    const bare = line.replace(/^[\s>*$`-]*(?:\d+[.)] )?[*`]*/, '').trim();
    const [, verb, argument = ''] = /^(SEARCH|READ|TEST|DONE|<INFO>)[*:]*(?:\s+(.*))?$/.exec(bare.slice(0, 1000)) ?? [];
    if (!verb) return [];
    const name = verb === '<INFO>' ? 'done' : (verb.toLowerCase() as Order['verb']);
    return [{ verb: name, argument: argument.replace(/`/g, '').replace(/^(["'])(.*)\1$/, '$2') }];
  });
}

/** The places that an argument names. Only a file that a prompt may show can be among them. */
export function placesIn(argument: string, files: Files): { path: string; line?: number }[] {
  const [, path = '', line] = /^(.*?)(?::(\d+)(?:-\d+)?)?$/.exec(argument) ?? [];
  if (files.has(path)) return [{ path, line: line ? Number(line) : undefined }];
  return argument.split(/[\s,]+/).flatMap((word) => (files.has(word) ? [{ path: word }] : mentionedFiles(word, files)));
}

/** The lines that hold this text, the likeliest files first. It is never a pattern, so no search can take long. */
export function search(files: Files, text: string): string {
  const wanted = text.toLowerCase();
  if (wanted.length < 2) return 'Give the text to search for.';
  const holding = new Map([...files].filter(([path, content]) => `${path}\n${content}`.toLowerCase().includes(wanted)));
  if (holding.size === 0) {
    const near = rankProject(files, text).filter(({ score }) => score > 0);
    const paths = near.map(({ path }) => path);
    return `No file holds that text.${near.length > 0 ? ` The nearest are:\n${renderMap(files, paths, 600)}` : ''}`;
  }
  const hits = rankProject(holding, `\`${text}\``).flatMap(({ path }) => {
    const lines = (files.get(path) ?? '').split('\n');
    const found = lines.flatMap((line, index) =>
      line.toLowerCase().includes(wanted) ? [`${path}:${index + 1}: ${line.trim().slice(0, 160)}`] : [],
    );
    return found.length > 0 ? found.slice(0, hitsPerFile) : [path];
  });
  return [`Found in ${holding.size} of ${files.size} files:`, ...hits.slice(0, mostHits)].join('\n');
}

/** A file from a little before `line`, as far as fits, with where the rest's definitions are. */
export function read(files: Files, path: string, line: number, maxChars: number): string {
  const text = files.get(path) ?? '';
  if (text.length <= maxChars) return `${path}\n${fenced(text)}`;
  const lines = text.split('\n');
  const from = Math.max(0, Math.min(line, lines.length) - 6);
  const shown = lines
    .slice(from)
    .join('\n')
    .slice(0, maxChars * 0.8);
  const to = from + shown.split('\n').length;
  const elsewhere = symbolsOf(path, text).filter((symbol) => symbol.line <= from || symbol.line > to);
  const index = elsewhere.map((symbol) => `${symbol.name}:${symbol.line}`).join(', ');
  return `${path} (lines ${from + 1} to ${to} of ${lines.length})\n${fenced(shown)}\n${index.slice(0, maxChars * 0.2)}`;
}

export const exploreKind: StepKind<ExploreStep> = { schema: exploreSchema, run: explore };

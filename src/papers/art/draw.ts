import type { z } from 'zod';
import { converse, type Reading, spoken } from '../../agent/converse.js';
import type { Dialogue } from '../../agent/dialogue.js';
import { readSolution } from '../../agent/reply/markers.js';
import { type Context, done, type StepResult } from '../../chain/context.js';
import { dialogueFields } from '../../chain/fields.js';
import type { StepKind } from '../../chain/registry.js';
import { revise } from '../../chain/revision.js';
import type { State } from '../../chain/state.js';
import { subtask } from '../../chain/steps/subtask.js';
import { oneOf, strict } from '../../core/schema.js';
import { checkPath } from '../../project/paths.js';
import { renderSvg } from './render.js';

declare module '../../core/effects.js' {
  interface Effects {
    /** A PNG from the image service. Null if none is set, or it refuses the picture. */
    draw(key: string, picture: Picture, signal: AbortSignal): Promise<Uint8Array | null>;
  }
}

export interface Picture {
  description: string;
  width: number;
  height: number;
}

const drawSchema = strict({ ...dialogueFields, kind: oneOf('kind', ['draw']) }).describe('lists and makes images');
type DrawStep = z.infer<typeof drawSchema>;

export const drawKind: StepKind<DrawStep> = { schema: drawSchema, run: draw, leavesNote: true };

const mostImages = 12;
const [usualSide, longestSide] = [128, 1536];
const svgTokens = 1500;

/** The Art Designer lists the images, and each is made. The list becomes a note under the step's name. */
async function draw(step: DrawStep, state: State, context: Context): Promise<StepResult> {
  const dialogue = await subtask(step, 'judge', state, context);
  const outcome = await converse(dialogue, {
    read: async (reply) => readPictures(spoken(reply), Object.keys(state.working.snapshot)),
  });
  if (outcome.status !== 'done') return { state, ...outcome };

  const files = new Map<string, Uint8Array>();
  const lines: string[] = [];
  for (const [index, [path, picture]] of [...outcome.solution].entries()) {
    const key = `${context.key}/image.${index}`;
    const png =
      (await context.effects.draw(key, picture, context.signal)) ?? (await drawSvg({ ...dialogue, key }, picture));
    if (!png) continue;
    files.set(path, png);
    lines.push(`${path} (${picture.width}x${picture.height}): ${picture.description}`);
  }
  const detail = `made ${files.size} of ${outcome.solution.size} images`;
  if (files.size === 0) return done(state, detail);
  const change = {
    key: context.key,
    snapshot: await context.effects.workspace.write(state.working.snapshot, files),
    origins: [],
    subject: 'Draw the images',
    author: dialogue.assistant.title,
  };
  const working = await revise(state.working, change, context);
  return done({ ...state, working, notes: { ...state.notes, [step.name]: lines.join('\n') } }, detail);
}

/** Reads lines such as `assets/ship.png (64x48): a red ship`. */
function readPictures(text: string, existing: string[]): Reading<Map<string, Picture>> {
  const pictures = new Map<string, Picture>();
  for (const line of text.split('\n')) {
    const found = /([\w./-]{1,100}\.png)[`*]* *(?:\((\d+) ?[x×] ?(\d+)\))?[`*]* *[:–-] *(.+)/i.exec(
      line.slice(0, 1000),
    );
    const checked = found && checkPath(found[1] ?? '', [...existing, ...pictures.keys()]);
    if (!found || !checked) continue;
    if ('problem' in checked) return checked;
    const [width = 0, height = 0] = [found[2], found[3]].map((side) =>
      Math.min(Number(side) || usualSide, longestSide),
    );
    if (pictures.size < mostImages) pictures.set(checked.path, { description: found[4]?.trim() ?? '', width, height });
  }
  if (pictures.size > 0 || /^none\b/i.test(readSolution(text) ?? '')) return { solution: pictures };
  return {
    problem: 'The reply lists no image. Give one to a line: its path, ending in .png, a colon and what it shows.',
  };
}

async function drawSvg(dialogue: Dialogue, picture: Picture): Promise<Uint8Array | null> {
  const note = `${picture.description} (${picture.width} by ${picture.height} pixels)`;
  const memory = { ...dialogue.memory, fixed: { ...dialogue.memory.fixed, note } };
  const outcome = await converse<Uint8Array>(
    { ...dialogue, memory, prompt: dialogue.phrases.sketch, replyTokens: svgTokens },
    {
      async read(reply) {
        const text = spoken(reply);
        const [start, end] = [text.indexOf('<svg'), text.lastIndexOf('</svg>')];
        if (start < 0 || end < start) return { problem: 'The reply has no whole <svg> element.' };
        const rendered = await renderSvg(text.slice(start, end + '</svg>'.length), picture);
        return 'png' in rendered ? { solution: rendered.png } : rendered;
      },
    },
  );
  return outcome.status === 'done' ? outcome.solution : null;
}

import { z } from 'zod';
import { hashValue } from '../../core/hash.js';
import type { Embedder } from '../embeddings/index.js';

export const experienceFormat = 1;

const text = z.string().max(200_000);

/** One shortcut, as it is exported. Code is held as prompts show it: each file's name, then its fenced text. */
export const lessonSchema = z.object({
  requirement: text.min(1),
  language: z.string().min(1).max(100),
  /** Empty where the shortcut starts from nothing. */
  before: text,
  instruction: text.min(1),
  /** The files that changed. */
  after: text.min(1),
  /** Their interfaces, for a prompt that has no room for more. */
  outline: text,
  gain: z.number(),
  run: z.string().max(200),
  /** The model that wrote the instruction. */
  model: z.string().max(1000),
});
export type Lesson = z.infer<typeof lessonSchema>;

/** A lesson as it is stored: a member of both pools. */
export interface Entry extends Lesson {
  format: number;
  id: string;
  /** ISO 8601. */
  addedAt: string;
  embedder: string;
  /** The instructor's pool maps code to an instruction; the assistant's maps an instruction to code. */
  keys: Record<'instructor' | 'assistant', number[]>;
}

/** The same change for the same requirement is one entry, whichever run made it. */
export function idOf({ requirement, before, after }: Pick<Lesson, 'requirement' | 'before' | 'after'>): string {
  return hashValue([requirement, before, after]).slice(0, 12);
}

export async function entryOf(lesson: Lesson, embedder: Embedder): Promise<Entry> {
  // Before there is code, the requirement is all that an instructor has to go by.
  const vectors = await embedder.embed([lesson.before || lesson.requirement, lesson.instruction]);
  const [instructor = [], assistant = []] = vectors.map((vector) => Array.from(vector, (x) => Number(x.toFixed(5))));
  return {
    ...lesson,
    format: experienceFormat,
    id: idOf(lesson),
    addedAt: new Date().toISOString(),
    embedder: embedder.name,
    keys: { instructor, assistant },
  };
}

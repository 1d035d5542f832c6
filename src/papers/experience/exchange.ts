import { z } from 'zod';
import { SurefootError } from '../../core/error.js';
import { experienceFormat, type Lesson, lessonSchema } from './entry.js';

const marker = 'surefoot-experience';
const hint = 'Give a file that "surefoot experience export" wrote.';

/** Without the vectors, which are made again on import: so the file can be read and edited. */
export function exportText(lessons: Lesson[]): string {
  const entries = lessons.map((lesson) => lessonSchema.parse(lesson));
  return `${JSON.stringify({ kind: marker, format: experienceFormat, entries }, null, 2)}\n`;
}

/** All of the file's lessons, or an error and none. */
export function readExport(text: string, name: string): Lesson[] {
  const head = z.looseObject({ kind: z.literal(marker), format: z.number() }).safeParse(jsonOf(text, name));
  if (!head.success) throw new SurefootError('usage', `${name} holds no exported experience.`, { hint });
  if (head.data.format !== experienceFormat) {
    const message = `${name} has format ${head.data.format}, and this version reads format ${experienceFormat}.`;
    throw new SurefootError('usage', message, { hint: 'Update Surefoot.' });
  }
  const { data, error } = z.object({ entries: z.array(lessonSchema) }).safeParse(head.data);
  if (data) return data.entries;
  const [issue] = error.issues;
  throw new SurefootError('usage', `${name} is damaged at ${issue?.path.join('.')}: ${issue?.message}.`, { hint });
}

function jsonOf(text: string, name: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch (cause) {
    throw new SurefootError('usage', `${name} is not JSON.`, { hint, cause });
  }
}

import { z } from 'zod';
import { SurefootError } from '../../../core/error.js';

export function refusal(repo: string, reason: string): SurefootError {
  return new SurefootError('setup', `${repo} cannot be imported: ${reason}.`, {
    hint: 'Name a GGUF repository of this model instead, or a .gguf file.',
  });
}

/** Parses one of the repository's JSON texts, or refuses the model and names the field and its value. */
export function parseOrRefuse<T>(repo: string, file: string, text: string, schema: z.ZodType<T>): T {
  try {
    return schema.parse(JSON.parse(text.replace(/^\uFEFF/, '')), { reportInput: true });
  } catch (error) {
    const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
    if (!issue) throw refusal(repo, `${file} is not valid JSON`);
    const value = JSON.stringify(issue.input)?.slice(0, 120) ?? 'nothing';
    throw refusal(repo, `${file} has ${value} for ${issue.path.join('.')}, which is not supported`);
  }
}

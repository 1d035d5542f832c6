import { renderFiles } from './code-view.js';
import type { Dialogue, Party, Role } from './dialogue.js';

/** Co-reasoning: whoever instructs looks for code like this, and whoever writes for an instruction like this. */
export async function workedExample(dialogue: Dialogue, party: Party, role: Role, key: string): Promise<string> {
  const { recalls, memory, effects, signal } = dialogue;
  if (!recalls) return '';
  const pool = party === 'instructor' ? party : recalls.pool;
  const { failures, findings } = memory.reports;
  const instruction = [memory.fixed.requirement, failures, findings].filter(Boolean).join('\n');
  const text = (pool === 'instructor' && renderFiles(memory.files)) || instruction;
  return (await effects.experience(`${key}/experience`, role.id, { ...recalls, pool, text }, signal))?.text ?? '';
}

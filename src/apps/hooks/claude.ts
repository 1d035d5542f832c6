import { z } from 'zod';
import { clip } from '../../agent/template.js';
import { SurefootError } from '../../core/error.js';
import type { FailOn } from '../../core/repository.js';
import type { ReviewOptions } from '../../run/start/review.js';
import { plannedCommit } from './commit-line.js';
import type { Judgement } from './review-commit.js';

const inputSchema = z.object({
  hook_event_name: z.string(),
  cwd: z.string(),
  tool_name: z.string().optional(),
  tool_input: z.object({ command: z.string().optional(), file_path: z.string().optional() }).optional(),
  stop_hook_active: z.boolean().optional(),
});
type HookInput = z.infer<typeof inputSchema>;

/** Claude Code cuts strings at 10,000 characters. */
const maxChars = 9000;

/** The answer to one hook event. Null means that nothing is printed: an `allow` would skip the user's permission prompt. */
export async function answerClaude(stdin: string, failOn: FailOn, options: ReviewOptions): Promise<object | null> {
  const input = parseInput(stdin);
  const notices: string[] = [];
  const onEvent: ReviewOptions['onEvent'] = (event) => {
    if (event.type === 'notice' && !('seq' in event)) notices.push(event.message);
  };
  const { objection, caveat: unchecked } = await judge(input, failOn, { ...options, onEvent });
  const caveat = [...notices, unchecked].filter(Boolean).join('\n');
  const remark = (text: string): object => ({ systemMessage: clip(text, maxChars) });
  if (!objection) return caveat ? remark(caveat) : null;
  // Claude has had its turn to mend this. Now the user is told.
  if (input.stop_hook_active) return remark(objection);
  const reason = clip(objection, maxChars);
  if (input.hook_event_name !== 'PreToolUse') return { decision: 'block', reason };
  return {
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: reason },
  };
}

/** Most events need nothing done, so the engine is loaded only for those that do. */
async function judge(input: HookInput, failOn: FailOn, options: ReviewOptions): Promise<Judgement> {
  const { hook_event_name: event, tool_name: tool, tool_input: { command = '', file_path: file } = {} } = input;
  if (event === 'PreToolUse') {
    const commit = tool === 'Bash' ? plannedCommit(command, input.cwd) : null;
    return commit ? (await import('./review-commit.js')).reviewPlanned(commit, failOn, options) : {};
  }
  if (event !== 'Stop' && !(event === 'PostToolUse' && file)) return {};
  const [{ checkFile, checkWork }, { hostOf }] = await Promise.all([
    import('./check-work.js'),
    import('../../run/host.js'),
  ]);
  const host = hostOf({ ...options, cwd: input.cwd });
  return file ? checkFile(file, host) : checkWork(host, input.stop_hook_active);
}

function parseInput(stdin: string): HookInput {
  try {
    return inputSchema.parse(JSON.parse(stdin.trim()));
  } catch (cause) {
    throw new SurefootError('usage', 'Standard input is not the JSON of a Claude Code hook event.', { cause });
  }
}

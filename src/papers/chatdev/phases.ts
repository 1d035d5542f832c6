import type { CompanyStep, SimpleStep } from './files.js';

/** How each of ChatDev's phases is done here. `like` names the step of our `chatdev` chain whose prompt is the default. */
export const knownPhases: Record<string, { like?: string; step: Record<string, unknown> }> = {
  DemandAnalysis: { like: 'modality', step: { kind: 'discuss', name: 'modality' } },
  LanguageChoose: { like: 'technology', step: { kind: 'discuss', name: 'technology', decides: 'language' } },
  Coding: { like: 'writing', step: { kind: 'write' } },
  ArtDesign: {
    step: {
      kind: 'draw',
      name: 'images',
      instructor: 'ceo',
      assistant: 'designer',
      prompt: '{{> prompts/surefoot/art.md}}',
    },
  },
  ArtIntegration: {
    step: {
      kind: 'write',
      when: 'has-images',
      instructor: 'designer',
      assistant: 'programmer',
      prompt: '{{> prompts/surefoot/wire.md}}',
    },
  },
  CodeComplete: { like: 'completion/write', step: { kind: 'write' } },
  CodeReviewComment: { like: 'review/comment', step: { kind: 'review' } },
  CodeReviewModification: { like: 'review/modification', step: { kind: 'write', when: 'has-findings' } },
  CodeReviewHuman: { like: 'review/modification', step: { kind: 'write', when: 'has-findings' } },
  TestErrorSummary: { like: 'system-test/diagnosis', step: { kind: 'discuss', name: 'diagnosis', solution: 'reply' } },
  TestModification: { like: 'system-test/modification', step: { kind: 'write' } },
  EnvironmentDoc: { like: 'environment', step: { kind: 'write', produces: 'dependencies' } },
  Manual: { like: 'manual', step: { kind: 'write', produces: 'document', file: 'manual.md' } },
};

const run = { kind: 'check', examples: false };

/** What ChatDev's code does before a phase, and the condition on which that ends the phase's loop. */
export const preludes: Record<string, { step?: Record<string, unknown>; until: string }> = {
  CodeComplete: { step: run, until: 'complete' },
  CodeReviewComment: { until: 'approved' },
  CodeReviewHuman: {
    step: { kind: 'consult', question: 'Try the program, and say what should change.' },
    until: 'approved',
  },
  TestErrorSummary: { step: run, until: 'checks-pass' },
};

/** ChatDev's placeholders as our templates. */
export const placeholders: Record<string, string> = {
  task: '{{requirement}}',
  modality: '{{modality}}',
  language: '{{language}}',
  codes: '{{code}}',
  images: '{{images}}',
  unimplemented_file: '{{placeholders}}',
  comments: '{{findings}}',
  test_reports: '{{failures}}',
  exist_bugs_flag: '{{#failures}}True{{/failures}}{{^failures}}False{{/failures}}',
  error_summary: '{{diagnosis}}',
  requirements: '{{installCommand}}',
  assistant_role: '{{role}}',
  user_role: '{{peer}}',
  ideas: '',
  description: '',
};

const simple = (phase: string, need_reflect = false): SimpleStep => ({ phase, max_turn_step: 0, need_reflect });
const step = (phase: string, cycleNum = 1, inner?: string[]): CompanyStep => ({
  ...simple(phase, true),
  cycleNum,
  Composition: inner?.map((name) => simple(name)),
});

export const defaultSteps: CompanyStep[] = [
  step('DemandAnalysis'),
  step('LanguageChoose'),
  step('Coding'),
  step('CodeCompleteAll', 10, ['CodeComplete']),
  step('CodeReview', 3, ['CodeReviewComment', 'CodeReviewModification']),
  step('Test', 3, ['TestErrorSummary', 'TestModification']),
  step('EnvironmentDoc'),
  step('Manual'),
];

export const roleIds: Record<string, string> = {
  chiefexecutiveofficer: 'ceo',
  chiefproductofficer: 'cpo',
  chieftechnologyofficer: 'cto',
  chiefcreativeofficer: 'designer',
  programmer: 'programmer',
  codereviewer: 'reviewer',
  softwaretestengineer: 'tester',
};

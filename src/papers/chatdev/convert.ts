import type { Step } from '../../chain/context.js';
import type { Chain } from '../../chain/schema.js';
import { unknownName } from '../../core/schema.js';
import { type Company, type CompanyStep, configKeys, type SimpleStep } from './files.js';
import { defaultSteps, knownPhases, placeholders, preludes, roleIds } from './phases.js';

type Source = Record<string, unknown>;

const improve = {
  ...{ kind: 'discuss', name: 'brief', assistant: 'cpo', subtask: 'restate the requirement' },
  prompt:
    '{{requirement}}\n\nRestate this requirement in at most 200 words, so that a programmer could not misread it.',
};

/** A ChatDev company as the source of a chain. What cannot be honoured is named in its `remarks`. */
export function convertCompany(company: Company, standard: Chain): Source {
  const { config } = company;
  const remarks = new Set(configRemarks(company));
  const steps = config.chain ?? defaultSteps;
  const present = new Set(steps.flatMap((step) => step.Composition ?? [step]).map(({ phase }) => phase));
  const values: Record<string, string> = {
    ...placeholders,
    gui: config.gui_design ? 'Give the program a graphical interface.' : '',
    chatdev_prompt: config.background_prompt.replaceAll('{', '{{brace}}'),
    ...(config.self_improve && { task: '{{requirement}}\n\nRestated: {{brief}}' }),
  };
  // A note that no phase of this company makes is empty, as it is in ChatDev.
  const makers = {
    modality: 'DemandAnalysis',
    technology: 'LanguageChoose',
    images: 'ArtDesign',
    diagnosis: 'TestErrorSummary',
  };
  const withoutAbsent = (template: string): string =>
    Object.entries(makers).reduce(
      (text, [note, phase]) => (present.has(phase) ? text : text.replaceAll(`{{${note}}}`, '')),
      template,
    );
  const translate = (text: string, place: string): string =>
    withoutAbsent(
      text.replace(/\{\{|\}\}|\{(\w+)\}|\{/g, (token, name?: string) => {
        if (!name) return token.startsWith('{') ? '{{brace}}' : '}';
        if (Object.hasOwn(values, name)) return values[name] ?? '';
        remarks.add(
          `${place}: ${unknownName('placeholder', name, Object.keys(values))} It stays in the prompt as text.`,
        );
        return `{{brace}}${name}}`;
      }),
    );

  const roles: Record<string, { title: string; prompt: string }> = {};
  for (const [title, prompt] of Object.entries(company.roles))
    roles[roleId(title)] = { title, prompt: translate(prompt, title) };
  const cast = (title: string): string => {
    const id = roleId(title);
    if (!standard.roles[id]) roles[id] ??= { title, prompt: '' };
    return id;
  };

  const convertSimple = ({ phase, max_turn_step, need_reflect }: SimpleStep): Source[] => {
    const known = Object.hasOwn(knownPhases, phase) ? knownPhases[phase] : undefined;
    if (!known) {
      remarks.add(
        `${unknownName('phase', phase, Object.keys(knownPhases))} ChatDev needs Python code for it, so it is left out.`,
      );
      return [];
    }
    const own = company.phases[phase];
    const usual = standardStep(standard, known.like);
    const words = own
      ? {
          instructor: cast(own.user_role_name),
          assistant: cast(own.assistant_role_name),
          prompt: translate(own.phase_prompt, phase),
        }
      : usual && { ...usual, prompt: withoutAbsent(usual.prompt) + (phase === 'Coding' ? ` ${values.gui}` : '') };
    const talk = known.step.kind === 'discuss' && {
      rounds: max_turn_step > 0 ? max_turn_step : 10,
      ...(!need_reflect && max_turn_step === 1 && { solution: 'reply' }),
    };
    const prelude = preludes[phase]?.step;
    return [...(prelude ? [prelude] : []), { name: phase, ...known.step, ...words, ...talk }];
  };
  const convert = (step: CompanyStep): Source[] => {
    const inner = step.Composition;
    if (!inner) return convertSimple(step);
    const until = [...new Set([...inner.flatMap(({ phase }) => preludes[phase]?.until ?? []), 'unchanged'])];
    const body = inner.flatMap(convertSimple);
    return body.length > 0 ? [{ kind: 'repeat', times: step.cycleNum, until, steps: body }] : [];
  };

  const phases = steps.map((step, index) => ({ name: phaseName(step, index, steps), steps: convert(step) }));
  const first = config.self_improve ? [{ name: 'SelfImprove', steps: [improve] }] : [];
  return {
    deliver: 'latest',
    incremental: config.incremental_develop,
    roles,
    phases: [...first, ...phases.filter((phase) => phase.steps.length > 0)],
    remarks: [...remarks],
  };
}

function configRemarks({ config }: Company): string[] {
  const unknown = Object.entries(config).filter(
    ([key, value]) => !configKeys.includes(key) && !/^false$/i.test(String(value)),
  );
  return [
    ...unknown.map(([key]) => `The setting "${key}" has no effect.`),
    ...(config.web_spider
      ? ['web_spider is not run, so {description} is empty. The gate looks things up instead: see --web.']
      : []),
    ...(config.with_memory
      ? ["with_memory does not read ChatDev's memory file. Use surefoot learn and --experience."]
      : []),
    ...(config.clear_structure ? [] : ['clear_structure is off, but caches are never delivered.']),
  ];
}

function roleId(title: string): string {
  const plain = title.toLowerCase().replace(/[^a-z0-9]/g, '');
  return Object.hasOwn(roleIds, plain)
    ? (roleIds[plain] ?? plain)
    : `role-${plain || Buffer.from(title).toString('hex')}`;
}

function phaseName({ phase }: CompanyStep, index: number, all: CompanyStep[]): string {
  const name = phase.replace(/[^\w-]/g, '_');
  return all.findIndex((other) => other.phase === phase) < index ? `${name}-${index}` : name;
}

function standardStep(
  standard: Chain,
  path?: string,
): { instructor?: string; assistant: string; subtask?: string; prompt: string } | undefined {
  let steps: Step[] = standard.phases.flatMap((phase) => phase.steps);
  let found: Step | undefined;
  for (const name of path?.split('/') ?? []) {
    found = steps.find((step) => step.name === name);
    steps = found?.steps ?? [];
  }
  if (!found?.prompt || !found.assistant) return undefined;
  return { instructor: found.instructor, assistant: found.assistant, subtask: found.subtask, prompt: found.prompt };
}

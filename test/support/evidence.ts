import type { CheckKind, CheckResult, CheckSource, Evidence } from '../../src/core/evidence.js';

const sources: Record<string, CheckSource> = { user: 'user', example: 'example', static: 'static', probe: 'probe' };

const kinds: Record<string, CheckKind> = { user: 'command', project: 'suite', example: 'case', own: 'own-test' };

function kindOf(id: string): CheckKind {
  const [group = '', name = ''] = id.split(':');
  if (name.startsWith('agreed-')) return 'agreed';
  return kinds[group] ?? ((group === 'static' || group === 'probe' ? name : group) as CheckKind);
}

/** Evidence from check ids. A value is a status, or the fields of a failure. */
export function evidenceOf(checks: Record<string, CheckResult['status'] | Partial<CheckResult>>): Evidence {
  const results = Object.entries(checks).map(([id, value]): CheckResult => {
    const source = sources[id.split(':')[0] ?? ''] ?? 'tester';
    const fields = typeof value === 'string' ? { status: value } : { status: 'fail' as const, ...value };
    return {
      id,
      kind: kindOf(id),
      source,
      title: id,
      compares: source !== 'static' && source !== 'probe',
      detail: '',
      ...fields,
    };
  });
  return { snapshot: '', suite: '', results };
}

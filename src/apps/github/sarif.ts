import type { Log, ReportingDescriptor, Result } from 'sarif';
import { version } from '../../core/version.js';
import type { Anchored } from './anchors.js';

const levels = { high: 'error', medium: 'warning', low: 'note' } as const;
/** Code scanning keeps no more than this. The weightiest findings come first. */
const maxResults = 5000;

/** `unread` are the changed files that no reviewer read. */
export function toSarif(findings: Anchored[], unread: string[] = []): Log {
  const kept = findings.slice(0, maxResults);
  const stages = [...new Set(kept.map(({ stage }) => stage))];
  const seen = new Map<string, number>();
  const results = kept.map((finding): Result => {
    const { path, line, width, stage, severity, confidence, probability, confirmedBy, fingerprint } = finding;
    seen.set(fingerprint, (seen.get(fingerprint) ?? 0) + 1);
    const uri = path.split('/').map(encodeURIComponent).join('/');
    const region = { startLine: line, startColumn: 1, endLine: line, endColumn: width + 1 };
    return {
      ruleId: ruleFor(stage).id,
      ruleIndex: stages.indexOf(stage),
      level: confirmedBy ? 'error' : levels[severity],
      message: { text: literal(messageFor(finding)) },
      locations: [{ physicalLocation: { artifactLocation: { uri }, region } }],
      partialFingerprints: { primaryLocationLineHash: `${fingerprint}:${seen.get(fingerprint)}` },
      properties: { severity, confidence, probability, confirmed: confirmedBy !== null },
    };
  });
  const toolExecutionNotifications = unread.map((path) => ({
    level: 'warning' as const,
    message: { text: literal(`No reviewer read ${path}.`) },
  }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'Surefoot', version, rules: stages.map(ruleFor) } },
        automationDetails: { id: 'surefoot-review/' },
        invocations: [{ executionSuccessful: true, toolExecutionNotifications }],
        columnKind: 'utf16CodeUnits',
        results,
      },
    ],
  };
}

function ruleFor(stage: string): ReportingDescriptor {
  const name = stage.slice(0, 100);
  const [short, full, help] =
    stage === 'check'
      ? [
          'The change fails a check',
          'A static check or a test reports this with the change, and does not without it.',
          'Mend the code, or update the test if the new behaviour is meant.',
        ]
      : [
          `Found in the ${name} review`,
          `A model raised this in the ${name} review of the change.`,
          'Unless the message names a check that confirms it, this is an opinion: judge it before you act on it.',
        ];
  return {
    id: `surefoot/${name}`,
    shortDescription: { text: short },
    fullDescription: { text: full },
    help: { text: help },
  };
}

function messageFor({ issue, thought, suggestion, confidence, confirmedBy }: Anchored): string {
  return [
    issue,
    thought && `Why: ${thought}`,
    suggestion && `Suggestion: ${suggestion}`,
    confirmedBy ? `Confirmed by: ${confirmedBy.title}` : `Not confirmed. Confidence: ${confidence ?? 'not stated'}.`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** In a SARIF message, brackets make links and braces make placeholders. */
function literal(text: string): string {
  return text.replace(/[\\[\]]/g, '\\$&').replace(/[{}]/g, '$&$&');
}

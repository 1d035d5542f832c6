import { z } from 'zod';
import { oneOf, strict } from '../../core/schema.js';
import { runStates } from './shapes.js';

// Requests are checked against these. An answer may hold more than its schema names.

export const whole = z.coerce.number().int().min(0);
export const blobHash = z.string().regex(/^[0-9a-f]{64}$/, 'A blob is named by 64 hex digits.');
const text = z.string().min(1).optional();
const folder = z.string().trim().min(1, 'Name a folder.').optional();
const amount = z.union([z.string(), z.number()]).optional();

export const runQuery = z.object({
  q: z
    .string()
    .max(500)
    .default('')
    .describe('Words that must all occur in the id, chain, model, folder or requirement.'),
  by: z
    .enum(['run', 'project'])
    .default('run')
    .describe(
      "`project` gives each conversation once: its latest run, with the first one's requirement and the totals of all.",
    ),
  state: oneOf('state', runStates).optional(),
  limit: whole.max(1000).default(50),
  offset: whole.default(0),
});

const settings = strict({
  model: text,
  chain: text,
  language: text,
  testCmd: text,
  install: z.boolean().optional(),
  interactive: z.boolean().optional(),
  seed: amount,
  maxCost: amount,
  maxTokens: amount,
  maxTime: amount.describe('A duration such as 10m, or milliseconds.'),
})
  .meta({
    id: 'Settings',
    description: "As in docs/reference.md. The others, such as the sandbox and a model's address, cannot be set here.",
  })
  .optional();

const attended = z.boolean().optional().describe("Pause for a role's question, instead of ending with it.");

export const startBody = strict({
  text: z.string().describe('The requirement or the request, of at most 200,000 characters.'),
  repo: folder.describe('The folder of the project to change.'),
  after: text.describe('A finished run that the request goes on from.'),
  intent: z
    .enum(['change', 'question', 'confirm'])
    .default('change')
    .describe(
      'With `repo` or `after`. A `question` is answered; `confirm` keeps an example that is met already as a test.',
    ),
  attach: z.array(z.string()).optional().describe('The ids of uploads.'),
  out: folder.describe('A new or empty folder.'),
  attended,
  settings,
});

export const resumeBody = strict({
  feedback: z.string().optional().describe('The answer to a pause. The empty string approves.'),
  out: folder.describe('Deliver to another folder.'),
  attended,
  settings,
});

export const uploadBody = strict({ name: z.string().min(1), base64: z.string() });

export const keyBody = strict({
  variable: z.string().regex(/^[A-Z_]+_API_KEY$/, 'It is not the variable of a key.'),
  value: z.string().trim().min(1),
});

const [string, number, boolean] = [z.string(), z.number(), z.boolean()];

export const cause = z
  .object({ kind: string, message: string, hint: string.optional(), keyVariable: string.optional() })
  .meta({ id: 'Cause' });
export const accepted = z.object({ run: string }).describe("The run's id. Follow it to see what comes of the request.");

const summary = z
  .object({
    run: string,
    status: z.enum(['running', 'stopped', 'finished']),
    verdict: z.enum(['passed', 'unproven', 'failed']).nullable(),
    out: string,
    usage: z.object({
      calls: number,
      promptTokens: number,
      completionTokens: number,
      cachedTokens: number,
      costUsd: number.nullable().describe('Null where a price is unknown.'),
      estimated: boolean,
    }),
    requirement: string,
    chain: string,
    model: string,
    startedAt: string.describe('ISO 8601.'),
    durationMs: number,
    stop: cause.nullable(),
    repo: string.optional().describe('The existing project that it works on.'),
    first: string.optional().describe('The first run of its conversation, if that is another.'),
    undone: boolean.optional(),
    applied: boolean.optional(),
  })
  .meta({ id: 'Summary' });

export const runList = z.object({
  runs: z.array(summary),
  total: number,
  counts: z.record(string, number).describe('By state, over all that match `q`.'),
});

const event = z
  .object({
    type: string,
    seq: number,
    at: number.describe('Milliseconds since the epoch.'),
    candidate: string.optional().describe('On a `revision`: the hash by which `candidate` events name it.'),
  })
  .meta({
    id: 'Event',
    description: 'An event of the journal (docs/formats.md). Its other fields follow from its `type`.',
  });

export const runDetail = z.object({
  summary,
  phases: z.array(z.object({ name: string, steps: z.array(z.object({ name: string, kind: string })) })),
  events: z.array(event),
});

export const updates = z.object({
  summary,
  events: z.array(event),
  texts: z.record(string, string).describe('The text so far of each reply in flight, by key.'),
});

const turn = z.object({
  summary,
  attachments: z.array(string),
  feedback: z.array(string),
  asked: z.object({ question: string }).optional(),
  reason: string.optional(),
  answer: string.optional(),
  files: number,
  can: z.object({ apply: boolean, undo: boolean, download: boolean }),
});
export const conversation = z.object({ folder: string, turns: z.array(turn), continues: boolean });
export const done = z.object({ run: string, message: string });

const alternatives = z.array(z.object({ text: string, probability: number }));
const columns = { start: number, end: number };
const harmless = boolean.optional().describe('Doubt here does not count against the line.');
const line = z.object({
  text: string,
  confidence: number.nullable().describe('Null means unmeasured.'),
  reply: string.nullable().describe('The key of the reply that first wrote it.'),
  tokens: z.array(z.object({ ...columns, probability: number, harmless, alternatives })),
});

export const confidence = z
  .object({
    measured: boolean,
    files: z.array(z.object({ path: string, lines: z.array(line) })),
    review: z
      .array(z.object({ path: string, line: number, text: string, confidence: number, ...columns, alternatives }))
      .describe('The least sure lines, each with the columns of its least sure token.'),
  })
  .describe('Columns are in UTF-16 from 0.');

const progress = z.union([
  z.object({ type: z.literal('notice'), message: string }),
  z.object({ type: z.literal('progress'), label: string, done: number, total: number }),
]);
export const starting = z.array(z.object({ text: string, progress: progress.nullable() }));

export const choices = z.object({
  chains: z.array(string),
  fitting: z
    .record(string, z.array(z.object({ name: string, description: string })))
    .describe('For `build` and `change`.'),
  model: string.nullable().describe('Null is the default local model.'),
  folder: string.describe('The project around the folder where the studio was started.'),
  notices: z.array(string).describe("What was ignored in that folder's settings."),
});

export const profiles = z
  .array(
    z.object({ model: string, estimator: string, chain: string, subtask: string, threshold: number, shipped: boolean }),
  )
  .describe('Each as `calibrate --export` writes it, with `shipped` and `inUse`.');

const files = z.record(string, string).describe('The blobs of report.json, report.html and results.csv.');
const report = z.object({
  id: string,
  createdAt: string,
  taskSets: z.array(string),
  tasks: number,
  complete: boolean,
  files,
});
export const evaluations = z.array(report);
export const evaluation = report.extend({
  arms: z.array(z.unknown()),
  comparisons: z.array(z.unknown()),
  unfinished: z.array(z.unknown()),
  charts: string.describe("The report's charts and tables as HTML, with all text escaped."),
});

export const momentQuery = z.object({
  at: z
    .enum(['run', 'now'])
    .default('run')
    .describe("The project as the run left it, or as it is now: with later turns, undos and the user's own edits."),
});

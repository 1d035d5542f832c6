import type { Hash } from '../core/hash.js';
import type { Blobs } from '../core/snapshot.js';
import { getJson, putJson } from './json.js';
import type { Queries } from './schema.js';

// From format 1 to format 2. These shapes are written out, since today's types will move on without them.

interface Named {
  id: string;
}
interface Evidence {
  results: Named[];
}
interface Candidate {
  evidence: Evidence | null;
}
interface State {
  working: Candidate;
  best: Candidate | null;
  suite: { cases: Named[]; withdrawn: Named[] };
  poll?: { trials: Named[]; votes: (Evidence & { candidate: Candidate })[] };
}
type Event =
  | { type: 'run.started'; task: { repo?: { dir: string } } }
  | { type: 'check'; result: Evidence }
  | { type: 'step.finished'; state: Hash }
  | {
      type: 'run.finished';
      report: { checks: Named[]; withdrawn: Named[]; review?: { findings: { confirmedBy: Named | null }[] } };
    };

export async function upgradeRuns(db: Queries, blobs: Blobs): Promise<void> {
  async function upgradeBlob(hash: Hash): Promise<Hash> {
    // One damaged run must not lock the user out of all the others.
    const held = await db.selectFrom('blobs').select('hash').where('hash', '=', hash).executeTakeFirst();
    return held ? putJson(blobs, upgradeState(await getJson(blobs, hash))) : hash;
  }
  for (const { id: run, tally } of await db.selectFrom('runs').select(['id', 'tally']).execute()) {
    for (const { seq, body } of await db
      .selectFrom('events')
      .select(['seq', 'body'])
      .where('run', '=', run)
      .execute()) {
      const event = JSON.parse(body) as Event;
      upgradeEvent(event);
      if (event.type === 'run.started' && event.task.repo) {
        const { summary, ...rest } = JSON.parse(tally) as { summary: object };
        const withRepo = JSON.stringify({ ...rest, summary: { ...summary, repo: event.task.repo.dir } });
        await db.updateTable('runs').set({ tally: withRepo }).where('id', '=', run).execute();
      }
      if (event.type === 'step.finished') event.state = await upgradeBlob(event.state);
      const upgraded = JSON.stringify(event);
      if (upgraded !== body)
        await db.updateTable('events').set({ body: upgraded }).where('run', '=', run).where('seq', '=', seq).execute();
    }
  }
  await db.updateTable('events').set({ version: 2 }).execute();
}

function upgradeEvent(event: Event): void {
  if (event.type === 'check') event.result.results.forEach(typeCheck);
  if (event.type !== 'run.finished') return;
  const { checks, withdrawn, review } = event.report;
  checks.forEach(typeCheck);
  withdrawn.forEach(placeTest);
  for (const { confirmedBy } of review?.findings ?? []) {
    if (confirmedBy) Object.assign(confirmedBy, { kind: kindOf(confirmedBy.id) });
  }
}

function upgradeState(state: State): State {
  const { working, best, suite, poll = { trials: [], votes: [] } } = state;
  const candidates = [working, best, ...poll.votes.map(({ candidate }) => candidate)];
  for (const evidence of [...candidates.map((each) => each?.evidence), ...poll.votes])
    evidence?.results.forEach(typeCheck);
  for (const one of [...suite.cases, ...poll.trials]) {
    if (kindOf(one.id) === 'agreed') Object.assign(one, { agreed: true });
  }
  suite.withdrawn.forEach(placeTest);
  return state;
}

/** Format 1 kept a check's kind, file and name in its id. */
function typeCheck(check: Named): void {
  placeTest(Object.assign(check, { kind: kindOf(check.id) }));
}

function kindOf(id: string): string {
  const [group = '', name = ''] = id.split(':');
  if (group === 'static' || group === 'probe') return name;
  if (group === 'project') return name === 'tests' ? 'suite' : name;
  if (group === 'case' && name.startsWith('agreed-')) return 'agreed';
  return { user: 'command', example: 'case', own: 'own-test' }[group] ?? group;
}

function placeTest(check: Named): void {
  const [, file, test] = /^(?:test|own):(?!files$)(.+?)(?:::(.+))?$/s.exec(check.id) ?? [];
  Object.assign(check, { file, test });
}

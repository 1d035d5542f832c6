import { openStore } from '../../dist/journal/open.js';
import { median, sum } from './shared.js';

const percent = (share) => `${(100 * share).toFixed(1)}%`;
/** Time in these is a model's, a registry's or a person's. */
const waits = ['ask', 'draw', 'install', 'consult'];

/** How long at least one of the effects was going on. */
function covered(effects) {
  let [total, until] = [0, 0];
  for (const { at, ms } of effects.toSorted((a, b) => a.at - a.ms - (b.at - b.ms))) {
    total += Math.max(0, at - Math.max(until, at - ms));
    until = Math.max(until, at);
  }
  return total;
}

function figuresOf(events) {
  const ofType = (...types) => events.filter(({ type }) => types.includes(type));
  const whole = ofType('run.finished')[0].at - ofType('run.started')[0].at;
  const later = ofType('ask').slice(1);
  return {
    whole,
    between: whole - covered(ofType('check', ...waits)),
    // The journal does not tell the program's time from the rest of a check, so this is an upper bound.
    own: whole - covered(ofType(...waits)),
    prompt: sum(later.map(({ result }) => result.usage.promptTokens)),
    cached: sum(later.map(({ result }) => result.usage.cachedTokens)),
  };
}

/** A resumed run has a gap in its time and a cold cache, and a reply from the reply cache took no time. */
function isUnbroken(events) {
  return !events.some(({ type, result }) => type === 'run.resumed' || (type === 'ask' && result.fromCache));
}

export async function realRuns(home, chain) {
  const store = await openStore({ home });
  const [runs, models] = [[], new Set()];
  try {
    for (const summary of await store.runs()) {
      if (summary.status !== 'finished' || summary.chain !== chain) continue;
      const events = await store.events(summary.run);
      if (!isUnbroken(events)) continue;
      runs.push(figuresOf(events));
      models.add(summary.model);
    }
  } finally {
    await store.close();
  }
  if (runs.length === 0) {
    throw new Error(`${home} has no run of the chain ${chain} that finished in one go, without the reply cache.`);
  }
  const total = (name) => sum(runs.map((run) => run[name]));
  const own = total('own') / total('whole');
  const cached = total('cached') / total('prompt');
  const ownRow = {
    name: 'Own time, outside the model and the program under test',
    figure: `at most ${percent(own)}`,
    target: '3%',
    met: own <= 0.03,
    basis: [
      `${runs.length} runs of ${chain} on ${[...models].join(', ')}, ${(total('whole') / 1000).toFixed(0)} s in all`,
      `${percent(median(runs.map((run) => run.own / run.whole)))} in the median run`,
      `${percent(total('between') / total('whole'))} outside the checks`,
    ].join('; '),
  };
  const cacheRow = {
    name: "Prompt tokens from the prefix cache, after a run's first call",
    figure: percent(cached),
    target: '70%',
    met: cached >= 0.7,
    basis: `${total('cached')} of ${total('prompt')} tokens, in the ${runs.filter(({ prompt }) => prompt > 0).length} runs with a second call`,
  };
  return total('prompt') > 0 ? [ownRow, cacheRow] : [ownRow];
}

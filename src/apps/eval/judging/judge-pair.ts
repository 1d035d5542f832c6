import { hashValue, seedFor } from '../../../core/hash.js';
import type { Store } from '../../../journal/store.js';
import { type Judge, type Ruling, readEntry, type Showing } from './contest.js';
import type { Pair } from './pairs.js';
import type { Judged, Preference } from './tally.js';

const recordKind = 'ruling';

type Side = 'a' | 'b';

/** Each ruling is stored as soon as it is made, and none is asked for twice. Without `mayAsk`, only stored ones count. */
export async function judgePair(
  pair: Pair,
  { judge, store, position, mayAsk }: { judge: Judge; store: Store; position: Showing['position']; mayAsk: boolean },
): Promise<Judged | 'skip' | 'stop'> {
  const entries = { a: await readEntry(store, pair.a), b: await readEntry(store, pair.b) };
  const { task } = pair;
  if (hashValue([...entries.a.files]) === hashValue([...entries.b.files])) {
    return { task, preferred: 'same', reasons: [], shortened: false };
  }
  // The order follows from the runs alone, so naming the arms the other way round finds the same rulings.
  const drawn = (['a', 'b'] as [Side, Side]).sort((x, y) => seedFor(0, pair[x]) - seedFor(0, pair[y]));
  const orders: [Side, Side][] = judge.bothOrders ? [drawn, [drawn[1], drawn[0]]] : [drawn];

  const votes = new Set<Preference>();
  const rulings: Ruling[] = [];
  for (const [first, second] of orders) {
    const key = hashValue([judge.name, pair[first], pair[second]]);
    let ruling = await store.records.get<Ruling>(recordKind, key);
    if (!ruling) {
      if (!mayAsk) return 'skip';
      const { requirement } = entries.a;
      const given = await judge.rule({
        requirement,
        first: entries[first].files,
        second: entries[second].files,
        position,
      });
      if (typeof given === 'string') return given;
      await store.records.put(recordKind, key, given);
      ruling = given;
    }
    rulings.push(ruling);
    votes.add({ first, second, tie: 'tie' as const }[ruling.choice]);
  }
  const [vote = 'tie'] = votes;
  return {
    task,
    preferred: votes.size > 1 ? 'split' : vote,
    reasons: rulings.flatMap(({ reason }) => reason ?? []),
    shortened: rulings.some(({ shortened }) => shortened),
  };
}

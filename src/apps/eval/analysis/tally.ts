export type Counts = Record<string, number>;

/** Counts only, so that runs add up. */
export interface Communication {
  runs: number;
  utterances: number;
  /** An utterance is in a programming language if most of its characters are. */
  languages: { natural: number; programming: number };
  /** Of the utterances in natural language. */
  topics: Counts;
  /** Subtask, then `natural` or `programming`. */
  subtasks: Record<string, Counts>;
  /** Round from 1, then a finding's category or `approved`. */
  reviews: Record<string, Counts>;
  /** Each test round's first error type, or `no error`. */
  errors: Counts;
  /** One test round's error type, then that of the next. */
  flow: Record<string, Counts>;
}

export function noCommunication(): Communication {
  const languages = { natural: 0, programming: 0 };
  return { runs: 0, utterances: 0, languages, topics: {}, subtasks: {}, reviews: {}, errors: {}, flow: {} };
}

/** A generated program names its own errors, so a key may be `constructor` or `__proto__`. */
function set<T>(record: Record<string, T>, key: string, value: T): T {
  Object.defineProperty(record, key, { value, enumerable: true, writable: true, configurable: true });
  return value;
}

export function countIn(counts: Counts, key: string): number {
  return Object.hasOwn(counts, key) ? (counts[key] ?? 0) : 0;
}

export function addTo(counts: Counts, key: string, amount = 1): void {
  set(counts, key, countIn(counts, key) + amount);
}

export function rowOf(table: Record<string, Counts>, key: string): Counts {
  return (Object.hasOwn(table, key) && table[key]) || set(table, key, {});
}

export function addCommunication(parts: Iterable<Communication>): Communication {
  const sum = noCommunication();
  const addAll = (into: Counts, counts: Counts): void => {
    for (const [key, amount] of Object.entries(counts)) addTo(into, key, amount);
  };
  for (const part of parts) {
    sum.runs += part.runs;
    sum.utterances += part.utterances;
    for (const name of ['languages', 'topics', 'errors'] as const) addAll(sum[name], part[name]);
    for (const name of ['subtasks', 'reviews', 'flow'] as const) {
      for (const [key, counts] of Object.entries(part[name])) addAll(rowOf(sum[name], key), counts);
    }
  }
  return sum;
}

/** Starts `work` when its turn has come. Work that must be `alone` overlaps with no other. */
export type Turns = <T>(alone: boolean, work: () => Promise<T>) => Promise<T>;

export function createTurns(): Turns {
  const unfinished = new Set<Promise<unknown>>();
  let latestAlone: Promise<unknown> | undefined;
  return (alone, work) => {
    const done = Promise.allSettled(alone ? [...unfinished] : [latestAlone])
      .then(work)
      .finally(() => unfinished.delete(done));
    unfinished.add(done);
    if (alone) latestAlone = done;
    return done;
  };
}

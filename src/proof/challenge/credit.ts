import type { CheckResult } from '../../core/evidence.js';
import { partsOf } from '../parts.js';
import type { Mutant } from './mutants.js';

/** Which faults the checks were seen to fail on, and whether those have to do with the parts that the checks name. */
export interface Credit {
  /** `ran` includes the checks that are known not to get to the fault. */
  saw(mutant: Mutant, ran: string[], failed: string[]): void;
  /** The check failed on it for the reason that it states. */
  give(id: string, mutant: Mutant): void;
  has(id: string, mutant: Mutant): boolean;
  /** Failing on this fault, or on some fault, would tell more of the check than is known. */
  wants(id: string, mutant?: Mutant): boolean;
  /** The faults in the part's own code that its checks have yet to meet, while they have failed on shared ones alone. */
  owed(part: number): Mutant[];
  /** The faults for which the part's checks are taken to look past it. Another part's check may yet claim them. */
  missed(part: number): Mutant[];
  of(id: string): CheckResult['caught'];
}

/** Checks that miss this many faults in their part's own code are taken to miss that code. */
const enoughMissed = 6;

/**
 * A test that looks past its part still fails on a fault that other parts share, as in starting up. Yet some parts, such as
 * keeping the data, have no other faults. So a shared one counts, unless the part has code of its own whose faults go unnoticed.
 */
export function openCredit(results: CheckResult[], ownCode: Map<number, Mutant[]>): Credit {
  const passing = results.filter(({ status }) => status === 'pass');
  const named = new Map(passing.map((one) => [one.id, partsOf(one)]));
  const known = new Map(results.map(({ id, caught }) => [id, caught]));
  const given = new Map<string, Mutant[]>();
  /** Whether each check that met a fault failed on it. */
  const met = new Map<Mutant, Map<string, boolean>>();
  const partsNamedBy = (id: string): number[] => named.get(id) ?? [];
  const checksOf = (part: number): string[] => [...named.keys()].filter((id) => partsNamedBy(id).includes(part));

  function isTelling(id: string, mutant: Mutant): boolean {
    const parts = partsNamedBy(id);
    if (mutant.isOldCode || parts.length === 0 || parts.some((part) => ownCode.get(part)?.includes(mutant)))
      return true;
    const isOthers = (theirs: number[]): boolean => theirs.length > 0 && !theirs.some((part) => parts.includes(part));
    return ![...(met.get(mutant) ?? [])].some(([other, failed]) => failed && isOthers(partsNamedBy(other)));
  }

  const telling = (id: string): Mutant | undefined => given.get(id)?.find((mutant) => isTelling(id, mutant));
  const isHeld = (part: number): boolean => checksOf(part).some((id) => known.get(id) || telling(id));
  const trial = (part: number): Mutant[] => ownCode.get(part)?.slice(0, enoughMissed) ?? [];
  const isMissed = (part: number, mutant: Mutant): boolean =>
    checksOf(part).every((id) => met.get(mutant)?.get(id) === false);

  /** A part's own code is only guessed from words. Where other parts' checks notice most faults in it, it is theirs. */
  function missed(part: number): Mutant[] {
    if (isHeld(part) || !trial(part).every((mutant) => isMissed(part, mutant))) return [];
    const isNoticed = (mutant: Mutant): boolean =>
      [...given].some(([id, faults]) => faults.includes(mutant) && partsNamedBy(id).length > 0);
    const unnoticed = trial(part).filter((mutant) => !isNoticed(mutant));
    return unnoticed.length * 2 >= trial(part).length ? unnoticed : [];
  }
  const isBlind = (part: number): boolean => missed(part).length > 0;

  return {
    saw(mutant, ran, failed) {
      met.set(mutant, new Map([...(met.get(mutant) ?? []), ...ran.map((id) => [id, failed.includes(id)] as const)]));
    },
    give: (id, mutant) => void given.set(id, [...(given.get(id) ?? []), mutant]),
    has: (id, mutant) => given.get(id)?.includes(mutant) === true,
    wants(id, mutant) {
      if (known.get(id) || telling(id)) return false;
      return !given.has(id) || (!partsNamedBy(id).every(isHeld) && (!mutant || isTelling(id, mutant)));
    },
    owed: (part) =>
      isHeld(part) ? [] : trial(part).filter((mutant) => !checksOf(part).every((id) => met.get(mutant)?.has(id))),
    missed,
    of(id) {
      const mutant = telling(id) ?? (partsNamedBy(id).some(isBlind) ? undefined : given.get(id)?.[0]);
      if (known.get(id) || !mutant) return known.get(id);
      const { fault, path, line } = mutant;
      return { fault, path, line, ...(!isTelling(id, mutant) && { shared: true }) };
    },
  };
}

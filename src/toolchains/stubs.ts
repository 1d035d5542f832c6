export interface ClassInfo {
  name: string;
  bases: string[];
  methods: string[];
}

/** A function with no working code in its body. */
export interface Stub {
  path: string;
  line: number;
  name: string;
  owner: ClassInfo | null;
  /** It raises "not implemented", as against doing nothing. */
  raises: boolean;
  /** Its comments say that code is still to come. */
  unfinished: boolean;
  /** Its name, use or comments say that it is meant to be so. */
  deliberate: boolean;
}

interface Hierarchy {
  /** A subclass in the project gives this method a body of its own. */
  isOverridden(owner: ClassInfo, method: string): boolean;
  /** The method may replace an inherited one: a base has it, or a base comes from outside the project. */
  overrides(owner: ClassInfo, method: string): boolean;
}

/** Bases that nearly every window or thread extends to add methods of its own, so that they explain no empty one. */
const plainBases =
  /^(?:Tk|CTk|Frame|CTkFrame|Toplevel|Canvas|Q\w*(?:Window|Widget|Dialog)|Thread|Model|BaseModel|EventEmitter)$/;

export function hierarchy(classes: ClassInfo[]): Hierarchy {
  const byName = new Map(classes.map((each) => [each.name, each]));
  const lineage = (start: ClassInfo): string[] => {
    const names = new Set(start.bases);
    for (const name of names) for (const base of byName.get(name)?.bases ?? []) names.add(base);
    return [...names];
  };
  const overridden = new Set(
    classes.flatMap((each) => lineage(each).flatMap((base) => each.methods.map((method) => `${base}.${method}`))),
  );
  return {
    isOverridden: (owner, method) => overridden.has(`${owner.name}.${method}`),
    overrides: (owner, method) =>
      lineage(owner).some(
        (name) => byName.get(name)?.methods.includes(method) ?? (!plainBases.test(name) || /Event$/.test(method)),
      ),
  };
}

export function isEmptyByDesign(stub: Stub, family: Hierarchy): boolean {
  if (stub.owner && family.isOverridden(stub.owner, stub.name)) return true;
  if (stub.unfinished) return false;
  if (stub.deliberate) return true;
  // A request handler that is overridden with nothing answers nobody.
  return (
    stub.owner !== null && !stub.raises && !/^do_[A-Z]+$/.test(stub.name) && family.overrides(stub.owner, stub.name)
  );
}

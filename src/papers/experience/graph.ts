import type { RunEvent } from '../../core/events.js';
import type { CheckResult } from '../../core/evidence.js';
import { type Hash, hashValue } from '../../core/hash.js';
import { isWithin, readKey } from '../../core/key.js';
import type { Snapshot } from '../../core/snapshot.js';
import { faultsIn } from '../../proof/verdict.js';
import { cosine } from '../embeddings/index.js';

/** One state of the code. Equal content is one node. */
export interface Node {
  id: Hash;
  code: Snapshot;
  /** The latest checks of it. Null: it was never checked. */
  checks: CheckResult[] | null;
}

/** The instruction that led from one node to another, by the key of the reply that followed it. */
interface Edge {
  from: Hash;
  to: Hash;
  key: string;
}

interface Graph {
  nodes: Map<Hash, Node>;
  edges: Edge[];
  /** No code yet. */
  first: Hash;
  /** What was delivered. */
  last: Hash;
}

/** Co-tracking: a finished run as a graph. `isCode` leaves out tests, manuals and dependency files. */
export function graphOf(events: RunEvent[], isCode: (path: string) => boolean): Graph {
  const nodes = new Map<Hash, Node>();
  const bySnapshot = new Map<Hash, Node>();
  const nodeOf = (snapshot: Snapshot): Node => {
    const code = Object.fromEntries(Object.entries(snapshot).filter(([path, file]) => file && isCode(path)));
    const id = hashValue(code);
    const node = nodes.get(id) ?? { id, code, checks: null };
    nodes.set(id, node);
    bySnapshot.set(hashValue(snapshot), node);
    return node;
  };
  const first = nodeOf({}).id;
  const edges: Edge[] = [];
  let last = first;

  for (const event of events) {
    if (event.type === 'revision') {
      const [parent, to] = [nodeOf(event.parent).id, nodeOf(event.snapshot).id];
      if (to === parent) continue;
      // A fresh sample starts from nothing, but it took the failure of the one before to get there.
      edges.push({ from: parent === first ? last : parent, to, key: event.key });
      last = to;
    } else if (event.type === 'check' && !readKey(event.key).closing) {
      const node = bySnapshot.get(event.result.snapshot) ?? nodes.get(edgeBefore(event.key, edges)?.to ?? '');
      if (!node) continue;
      bySnapshot.set(event.result.snapshot, node);
      node.checks = event.result.results;
    } else if (event.type === 'run.finished') {
      const delivered = nodeOf(event.report.snapshot);
      delivered.checks = event.report.checks;
      last = delivered.id;
    }
  }
  return { nodes, edges, first, last };
}

/** A check sees the code with its dependency file, under another hash. It follows the latest revision of its own branch. */
function edgeBefore(checkKey: string, edges: Edge[]): Edge | undefined {
  for (const branch of readKey(checkKey).holders) {
    const edge = edges.findLast(({ key }) => isWithin(key, branch));
    if (edge) return edge;
  }
  return edges.at(-1);
}

/** From first to last without the loops and dead ends. Empty if no edges lead there. */
export function shortestPath({ nodes, edges, first, last }: Graph): Node[] {
  const paths = new Map([[first, [first]]]);
  // A map is walked in the order of insertion, which makes this a breadth-first search.
  for (const [id, path] of paths) {
    for (const { from, to } of edges) if (from === id && !paths.has(to)) paths.set(to, [...path, to]);
  }
  return (paths.get(last) ?? []).flatMap((id) => nodes.get(id) ?? []);
}

/** Code that starts but fails an example counts as not running: nobody should be shown it. Null: not known. */
export function runs({ code, checks }: Node): boolean | null {
  if (Object.keys(code).length === 0) return false;
  if (!checks) return null;
  if (faultsIn({ snapshot: '', suite: '', results: checks }).length > 0) return false;
  return checks.some(({ status, source, compares }) => status === 'pass' && (compares || source === 'probe')) || null;
}

type Vector = ArrayLike<number>;

/** From 0 to 1, so that two negative cosines never multiply to a high value. */
const closeness = (a: Vector, b: Vector): number => (1 + cosine(a, b)) / 2;

/**
 * Co-memorizing: a node is worth nothing if it does not run, and otherwise its closeness to the task times its
 * closeness to the final code. Values are scaled so that the final code has 1, since how close code can come to
 * prose depends on the encoder. A node that was never run has no value, which is not a zero.
 */
export function nodeValues(path: { runs: boolean | null; vector: Vector }[], task: Vector): (number | null)[] {
  const final = path.at(-1)?.vector ?? [];
  const worth = (vector: Vector): number => closeness(vector, task) * closeness(vector, final);
  return path.map(({ runs, vector }) => (runs === null ? null : runs ? worth(vector) / worth(final) : 0));
}

interface Shortcut {
  /** Places on the path. */
  from: number;
  to: number;
  gain: number;
}

export interface ShortcutRule {
  minGain: number;
  /** Also join neighbours, so that a program which was right at once is remembered too. */
  adjacent: boolean;
}

export const defaultRule: ShortcutRule = { minGain: 0.9, adjacent: false };

/** Every pair of non-adjacent nodes whose gain in value reaches the threshold. */
export function shortcutsOf(values: (number | null)[], { minGain, adjacent }: ShortcutRule): Shortcut[] {
  return values.flatMap((before, from) =>
    values.flatMap((after, to) => {
      if (before === null || after === null || to - from < (adjacent ? 1 : 2)) return [];
      const gain = Number((after - before).toFixed(4));
      return gain >= minGain ? [{ from, to, gain }] : [];
    }),
  );
}

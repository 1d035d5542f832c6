import { hashValue } from '../../core/hash.js';
import type { ReviewFinding } from '../../core/result.js';
import { gitBytes, workTreeOf } from '../../project/git.js';

/** A finding whose `path` is from the top of the repository, as GitHub wants it. */
export interface Anchored extends ReviewFinding {
  /** The length of its line. */
  width: number;
  /** The same while the line stays the same, wherever it moves and however a model words the finding. */
  fingerprint: string;
}

/** `range` is the one that was reviewed; without it, the staged changes were. */
export async function anchor(findings: ReviewFinding[], dir: string, range?: string): Promise<Anchored[]> {
  const prefix = (await workTreeOf(dir))?.prefix ?? '';
  const version = range === undefined ? ':0' : range.split(/\.{2,3}/).at(-1) || 'HEAD';
  const files = new Map<string, string[]>();
  for (const path of new Set(findings.map((finding) => finding.path))) {
    // A deleted file has no lines.
    const bytes = await gitBytes(dir, ['cat-file', 'blob', `${version}:${prefix}${path}`], { tolerate: [128] });
    files.set(path, String(bytes).split(/\r?\n/));
  }
  return findings.map((finding) => {
    const [path, line, lines] = [prefix + finding.path, Math.max(1, finding.line), files.get(finding.path) ?? []];
    const text = lines[line - 1] ?? '';
    const twins = lines.slice(0, line - 1).filter((other) => other.trim() === text.trim()).length;
    const fingerprint = hashValue([path, text.trim(), twins]).slice(0, 16);
    return { ...finding, path, line, width: text.length, fingerprint };
  });
}

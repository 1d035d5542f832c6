import type { CheckKind, PackageStatus } from '../../core/evidence.js';
import type { Files } from '../../core/snapshot.js';
import type { Target } from '../../core/task.js';
import { plainText } from '../../core/text.js';
import { blobsInMemory } from '../../journal/blobs.js';
import { inScratch } from '../../project/scratch.js';
import { openWorkspace } from '../../project/workspace.js';
import { createChecker } from '../../proof/checker.js';
import type { Sandbox } from '../../sandbox/sandbox.js';
import { languageFor } from '../../toolchains/index.js';
import { cosine, type Embedder, packVector } from '../embeddings/index.js';
import { stripComments } from './comments.js';
import { readFolder } from './files.js';
import { type Mark, markOfChecks, notRun } from './mark.js';
import { publishedCompleteness, publishedExecutability } from './published.js';
import { targetOf } from './target.js';

interface ScoredProject {
  requirement: string;
  /** The folder with the generated files. It is only read. */
  dir: string;
  /** By default, what the requirement and the files show. */
  target?: Target;
  /** What became of its third-party packages, if a run has already tried to install them. */
  packages?: PackageStatus[];
}

export interface ScoreTools {
  sandbox: Sandbox;
  /** Without one, K and Q are not measured. */
  embedder: Embedder | null;
  cacheDir: string;
  /** Consent to install the packages that a project imports. */
  install?: boolean;
  signal?: AbortSignal;
}

/** One project's metrics, as JSON. Tests that came with the program are left out of all of them. */
export interface ProjectScore {
  published: { c: Mark; e: Mark };
  strict: { c: Mark; e: Mark };
  /** 0 where there is no code; null without an embedder. */
  k: number | null;
  /** Kept so that the K of mismatched pairs can be found later. */
  vectors: { embedder: string; requirement: string; code: string | null } | null;
  files: number;
  /** Those that are not empty. */
  lines: number;
}

const completeness: CheckKind[] = ['program', 'placeholders'];
const executability: CheckKind[] = ['program', 'syntax', 'errors', 'packages', 'start'];

export async function scoreProject(project: ScoredProject, tools: ScoreTools): Promise<ProjectScore> {
  const { sandbox, cacheDir, signal } = tools;
  const requirement = plainText(project.requirement).trim();
  const content = await readFolder(project.dir);
  const target = project.target ?? targetOf(requirement, [...content.keys()]);
  const language = languageFor(target.language);
  const blobs = blobsInMemory();
  const workspace = openWorkspace(blobs);
  const program = [...content].filter(([path]) => path === target.entry || !language.isTest(path));
  const snapshot = await workspace.write({}, program);
  const files = await workspace.read(snapshot);
  const sources = new Map([...files].filter(([path]) => language.isSource(path)));

  const checker = createChecker({ requirement, sandbox, workspace, blobs, cacheDir });
  try {
    const needed = await language.dependencies(files);
    const packages =
      project.packages ??
      (tools.install
        ? (await checker.install({ target, language: language.name, names: needed }, signal)).packages
        : []);
    const suite = { cases: [], files: {}, withdrawn: [] };
    const { results } = await checker.check({ target, snapshot, suite, packages }, signal);

    const startAsPublished = async (): Promise<Mark> => {
      if (language.name !== 'python') return notRun('The published rule looks for a Python traceback.');
      const toolchain = await language.toolchain(cacheDir);
      const settled = packages.filter(({ status }) => status === 'installed' || status === 'unknown');
      return inScratch(async (dir) => {
        await workspace.checkout(snapshot, dir);
        return publishedExecutability({
          project: { dir, files, entry: target.entry, packages },
          hasWindow: (await language.kindOf(files)) === 'window',
          absent: needed.filter((name) => !settled.some((known) => known.name === name)),
          toolchain,
          sandbox,
          signal,
        });
      }).finally(() => toolchain.close());
    };
    return {
      published: { c: publishedCompleteness(sources), e: await startAsPublished() },
      strict: { c: markOfChecks(results, completeness), e: markOfChecks(results, executability) },
      ...(await consistency(requirement, sources, tools.embedder)),
      files: sources.size,
      lines: [...sources.values()].flatMap((text) => text.split('\n')).filter((line) => line.trim()).length,
    };
  } finally {
    await checker.close();
  }
}

async function consistency(
  requirement: string,
  sources: Files,
  embedder: Embedder | null,
): Promise<Pick<ProjectScore, 'k' | 'vectors'>> {
  if (!embedder) return { k: null, vectors: null };
  const bare = await Promise.all([...sources].map(([path, text]) => stripComments(path, text)));
  const text = bare.filter(Boolean).join('\n');
  const [asked, code] = (await embedder.embed(text ? [requirement, text] : [requirement])) as [
    Float32Array,
    Float32Array?,
  ];
  return {
    k: code ? cosine(asked, code) : 0,
    vectors: { embedder: embedder.name, requirement: packVector(asked), code: code ? packVector(code) : null },
  };
}

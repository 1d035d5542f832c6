import type { CaseStep } from '../core/evidence.js';
import type { Files } from '../core/snapshot.js';
import type { Target } from '../core/task.js';
import { callsOf, exercises, isFed, isRequest, programArguments, showsTyping } from './shell.js';
import { readingCommand, type Traits } from './traits.js';
import { dataFile, type Script } from './transcript.js';

/** Where an example stands. An existing project's files are there for it to read. */
export interface Place {
  target: Target;
  traits: Traits;
  project: Files | undefined;
  isSession: boolean;
  /** The requirement has no other example. */
  alone: boolean;
  showsFeeding: boolean;
}

/** The output may depend on typing, files or earlier runs that the example does not give. */
export function whatItLacks({ files, steps }: Script, place: Place): string | undefined {
  const { target, traits, project, isSession } = place;
  const earlierRuns = 'its output may depend on earlier runs';
  const runs = steps.filter(({ command }) => exercises(command, target));
  const hasFiles = Object.keys(files).length > 0 || steps[0] !== runs[0];
  const calls = callsOf(runs[0]?.command ?? '');
  const args = calls.flatMap((call) => programArguments(call, target) ?? []);
  // A store that the prose merely names does not bear on a call with no subcommand.
  const keepsState = traits.remembers || (traits.keepsState && /^[a-z-]*$/.test(args[0] ?? ''));
  if (keepsState && !isSession && !(target.kind === 'server' && place.alone)) return earlierRuns;
  if (calls.some(isRequest)) {
    const posts = calls.some(({ words }) =>
      words.some((word) => /^(?:-d|-F|--data|--json|-?X?POST|-?X?PUT)/.test(word)),
    );
    return !posts && /\[\s*[{"]|"id"/.test(runs[0]?.stdout ?? '') ? earlierRuns : undefined;
  }
  if (target.kind === 'window' || target.kind === 'server') return `a ${target.kind} does not end by itself`;
  const unfed = runs.filter((step) => !isFed(step, target));
  const namesFile = ({ command }: CaseStep): boolean => Object.keys(files).some((path) => command.includes(path));
  const lacksStdin = traits.readsStdin && !(isSession && place.showsFeeding) && !unfed.every(namesFile);
  if (lacksStdin || unfed.some((step) => showsTyping(step, target)))
    return 'what is typed cannot be told from the output; pipe it in';
  if (hasFiles) return undefined;
  if (keepsState) {
    const isEmpty = /\b(?:no|not|nothing|none|0|empty|unknown)\b/i.test(runs[0]?.stdout ?? 'nothing');
    return readingCommand.test(args[0] ?? '') && !isEmpty ? earlierRuns : undefined;
  }
  const folder = unshownFolder({ files, steps }, place);
  if (folder) return `it may need a folder ${folder}, whose content is not shown`;
  const readsFile =
    traits.readsFiles && !traits.keepsState && !project && !target.data && !(traits.readsStdin && unfed.length === 0);
  return readsFile ? 'the program reads a file, and none is shown' : undefined;
}

/** A folder has no suffix to be known by. So in a program that reads folders, a plain word that nothing explains may be one. */
export function unshownFolder(
  { files, steps }: Script,
  { target, traits, project }: Pick<Place, 'target' | 'traits' | 'project'>,
): string | undefined {
  if (!project || !traits.readsFiles || !traits.namesFolders || Object.keys(files).length > 0) return undefined;
  const args = callsOf(steps[0]?.command ?? '').flatMap((call) => programArguments(call, target) ?? []);
  const code = [...project].flatMap(([path, text]) => (path.endsWith('.md') ? [] : text));
  const isQuoted = (word: string): boolean =>
    ['"', "'", '`'].some((mark) => code.some((text) => text.includes(mark + word + mark)));
  const paths = [...project.keys()];
  const isThere = (word: string): boolean =>
    paths.some((path) => `${path}/`.startsWith(`${word.replace(/^\.\/|\/$/g, '')}/`));
  const readsOwnData = paths.some(
    (path) => dataFile.test(path) && !/\.(?:py|js)$|^package\.json$/.test(path) && isQuoted(path),
  );
  if (readsOwnData || args.some(isThere)) return undefined;
  return args.find((word) => /^\p{L}[\p{L}\d_/-]*$/u.test(word) && !isQuoted(word));
}

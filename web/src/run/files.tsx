import { FileCode, FileDiff } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Report } from '../../../src/core/result.js';
import { useAnswer, useTexts } from '../api.js';
import { Listing } from '../code/code.js';
import { Diff } from '../code/diff.js';
import { sentence } from '../format.js';
import { Pill } from '../ui/marks.js';
import { Fold, Some } from '../ui/more.js';
import { Empty, Pending } from '../ui/states.js';
import { Picker } from './picker.js';
import { placeOf, type Revision } from './story.js';

interface Props {
  /** Where to ask for the user's files as they were. A new project has none. */
  originalsPath: string | null;
  revisions: Revision[];
  report?: Report;
  seq?: number;
  choose(seq?: number): void;
}

const fateOf = ({ decision }: Revision): 'kept' | 'rejected' | 'unchecked' =>
  !decision ? 'unchecked' : decision.kept ? 'kept' : 'rejected';

export function Files({ originalsPath, revisions, report, seq, choose }: Props): ReactNode {
  const chosen = revisions.find(({ event }) => event.seq === seq) ?? (report ? undefined : revisions.at(-1));
  if (!chosen && !report) {
    return (
      <Empty icon={FileCode} title="No code yet">
        <p>Each revision appears here with its diff, and with why it was kept or rejected.</p>
      </Empty>
    );
  }
  const options = revisions.map((one) => ({ seq: one.event.seq, label: `${one.number}`, mark: fateOf(one) }));
  return (
    <>
      <Picker
        label="Revision"
        options={options}
        chosen={chosen?.event.seq}
        choose={choose}
        whole={report && 'This turn'}
      />
      {chosen ? (
        <Changes
          key={chosen.number}
          originalsPath={originalsPath}
          revision={chosen}
          earlier={revisions[chosen.number - 2]}
        />
      ) : (
        report && <Delivered report={report} originalsPath={originalsPath} />
      )}
    </>
  );
}

function Changes(props: Pick<Props, 'originalsPath'> & { revision: Revision; earlier?: Revision }): ReactNode {
  const { originalsPath, revision, earlier } = props;
  const { event, decision } = revision;
  const { data, error } = useAnswer<Record<string, string>>(originalsPath);
  const originals = originalsPath ? data : {};
  if (!originals) return <Pending error={error} />;
  return (
    <>
      <div className="lead">
        <Pill state={fateOf(revision)} />
        <p>
          {decision ? `${sentence(decision.reason)}.` : 'It has not been weighed against another version.'}
          <small>{sentence(placeOf(event.key))}</small>
        </p>
      </div>
      {event.paths.map((path) => {
        // A fresh try has no parent, and says most when it is set against the try before it.
        const rival = event.parent[path] ? undefined : earlier?.event.snapshot[path];
        const after = event.snapshot[path]?.hash;
        return (
          <div key={path}>
            <Fold className="file" open title={<Name path={path} />}>
              <File
                path={path}
                before={event.parent[path]?.hash}
                original={Object.hasOwn(originals, path) ? originals[path] : ''}
                after={after}
                diff
              />
            </Fold>
            {rival && (
              <Fold className="file" title={<Name path={`${path}, against revision ${earlier?.number}`} />}>
                <File path={path} before={rival.hash} after={after} diff />
              </Fold>
            )}
          </div>
        );
      })}
    </>
  );
}

/** A change as its diff against the project before it; a build as its files. */
function Delivered({ report, originalsPath }: { report: Report } & Pick<Props, 'originalsPath'>): ReactNode {
  const { data: originals, error } = useAnswer<Record<string, string>>(originalsPath);
  // The code, then its tests, then the documents.
  const rank = ([path]: [string, unknown]): number =>
    path.endsWith('.md') ? 2 : Number(/(?:^|[/._])(?:tests?|spec)[/._]/.test(path));
  const files = Object.entries(report.snapshot).sort((a, b) => rank(a) - rank(b));
  const first = report.snapshot[report.target.entry] ? report.target.entry : files[0]?.[0];
  if (files.length === 0) return <Empty icon={FileCode} title="Nothing was changed" />;
  if (originalsPath && !originals) return <Pending error={error} />;
  const statuses = new Map(report.change?.files.map(({ path, status }) => [path, status]));
  return (
    <Some of={[...files.entries()]}>
      {([place, [path, file]]) => (
        <Fold
          key={path}
          className="file"
          open={originals ? place < 6 : path === first}
          title={
            <>
              <Name path={path} /> <small>{statuses.get(path)}</small>
            </>
          }
        >
          <File path={path} original={originals?.[path]} after={file?.hash} diff={Boolean(originals)} />
        </Fold>
      )}
    </Some>
  );
}

function Name({ path }: { path: string }): ReactNode {
  return (
    <>
      <FileDiff /> {path}
    </>
  );
}

/** `original` is the text in the user's project, which stands in where there is no earlier revision. */
function File({
  path,
  before,
  after,
  original = '',
  diff,
}: {
  path: string;
  before?: string;
  after?: string;
  original?: string;
  diff?: boolean;
}): ReactNode {
  const { data, error } = useTexts(before, after);
  if (!data) return <Pending error={error} />;
  const [old, text] = data;
  if (typeof old !== 'string' || typeof text !== 'string') return <p className="aside">A binary file.</p>;
  return diff ? (
    <Diff before={before ? old : original} after={text} path={path} />
  ) : (
    <Listing text={text} path={path} />
  );
}

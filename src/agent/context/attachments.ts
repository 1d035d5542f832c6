import prettyBytes from 'pretty-bytes';
import type { Blobs } from '../../core/snapshot.js';
import type { Attachment } from '../../core/task.js';
import { plainText } from '../../core/text.js';
import { clip, fenced } from '../template.js';

/** A table's first and last rows show its form. Anything else may be a specification, and is shown whole if it fits. */
const tableChars = 3000;

export async function describeAttachments(
  attachments: Attachment[],
  blobs: Blobs,
  maxChars: number,
  sees: boolean,
): Promise<string> {
  const described = attachments.map(async ({ name, kind, bytes, hash }) => {
    const heading = `${name} (${prettyBytes(bytes)})`;
    if (kind === 'binary') return `${heading} is not UTF-8 text, so it is not shown.`;
    if (kind !== 'text') return `${heading} is an image${sees ? ', shown above' : ', which you cannot be shown'}.`;
    const share = Math.floor(maxChars / attachments.length);
    const text = plainText(Buffer.from(await blobs.get(hash)).toString());
    return `${heading}\n${fenced(clip(text, /\.(?:[ct]sv|jsonl)$/i.test(name) ? Math.min(share, tableChars) : share))}`;
  });
  return (await Promise.all(described)).join('\n\n');
}

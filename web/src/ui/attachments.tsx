import { Paperclip, X } from 'lucide-react';
import { type ClipboardEvent, type DragEvent, type ReactNode, useRef, useState } from 'react';
import { post } from '../api.js';

const mostBytes = 20 * 2 ** 20;

export interface Attachments {
  /** For the text box: it takes files that are dropped on it or pasted into it. */
  takesFiles: { onPaste(event: ClipboardEvent): void; onDrop(event: DragEvent): void };
  list: ReactNode;
  button: ReactNode;
  /** Sends the files, and gives the ids by which a request names them. */
  upload(): Promise<string[]>;
  clear(): void;
}

export function useAttachments(): Attachments {
  const [files, setFiles] = useState<File[]>([]);
  const picker = useRef<HTMLInputElement>(null);
  const add = (added: File[]): void =>
    setFiles((before) => [...new Map([...before, ...added].map((file) => [file.name, file])).values()]);
  const take = (event: ClipboardEvent | DragEvent, carried: DataTransfer): void => {
    // A spreadsheet's cells come as text and as a picture, and the text is what was meant.
    if (carried.files.length === 0 || (event.type === 'paste' && carried.types.includes('text/plain'))) return;
    event.preventDefault();
    add([...carried.files]);
  };
  return {
    takesFiles: {
      onPaste: (event) => take(event, event.clipboardData),
      onDrop: (event) => take(event, event.dataTransfer),
    },
    list: files.length > 0 && (
      <div className="attachments">
        {files.map((file) => (
          <span key={file.name} className="attached">
            <Paperclip /> {file.name}
            <button
              type="button"
              className="icon"
              aria-label={`Remove ${file.name}`}
              onClick={() => setFiles(files.filter((other) => other !== file))}
            >
              <X />
            </button>
          </span>
        ))}
      </div>
    ),
    button: (
      <>
        <button
          type="button"
          className="plain"
          aria-label="Attach"
          title="Attach files"
          onClick={() => picker.current?.click()}
        >
          <Paperclip /> <span>Attach</span>
        </button>
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            add([...(target.files ?? [])]);
            target.value = '';
          }}
        />
      </>
    ),
    upload: () => Promise.all(files.map(upload)),
    clear: () => setFiles([]),
  };
}

async function upload(file: File): Promise<string> {
  if (file.size > mostBytes) throw new Error(`${file.name} is larger than 20 MiB. Attach a sample of it.`);
  const url = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Attach it again.`));
    reader.readAsDataURL(file);
  });
  return (await post<{ id: string }>('/uploads', { name: file.name, base64: url.split(',')[1] ?? '' })).id;
}

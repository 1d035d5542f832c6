import type { ReactNode, TextareaHTMLAttributes } from 'react';
import type { Attachments } from './attachments.js';
import { submitOnCtrlEnter } from './keys.js';

interface Props extends TextareaHTMLAttributes<HTMLTextAreaElement> {
  keep(text: string): void;
  attachments: Attachments;
}

/** Where a request is typed and its files are attached. The children stand beside Attach. */
export function RequestBox({ keep, attachments, children, ...textarea }: Props): ReactNode {
  return (
    <div className="box">
      <textarea
        {...textarea}
        onChange={(event) => keep(event.target.value)}
        onKeyDown={submitOnCtrlEnter}
        {...attachments.takesFiles}
      />
      {attachments.list}
      <div className="tools">
        {attachments.button}
        {children}
      </div>
    </div>
  );
}

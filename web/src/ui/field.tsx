import type { InputHTMLAttributes, ReactNode } from 'react';
import { labels } from '../wording.js';
import { useKept } from './kept.js';

interface Props extends InputHTMLAttributes<HTMLInputElement> {
  name: keyof typeof labels;
  /** Names the form, so that what is typed is there again when the form is. */
  form: string;
  label?: string;
}

export function Field({ form, name, label = labels[name], ...input }: Props): ReactNode {
  const [value, keep] = useKept('place', `${form}:${name}`);
  const tick = input.type === 'checkbox';
  return (
    <label className={tick ? 'tick' : 'field'}>
      <span>{label}</span>
      <input
        name={name}
        autoComplete="off"
        spellCheck={false}
        {...input}
        {...(tick ? { defaultChecked: value !== '' } : { defaultValue: value || input.defaultValue })}
        onChange={({ target }) => keep(tick && !target.checked ? '' : target.value)}
      />
    </label>
  );
}

export function LimitFields({ form }: { form: string }): ReactNode {
  return (
    <>
      <Field form={form} name="maxCost" inputMode="decimal" placeholder="in dollars" />
      <Field form={form} name="maxTokens" inputMode="numeric" />
      <Field form={form} name="maxTime" placeholder="such as 10m" />
    </>
  );
}

/** A key goes to the studio's memory alone, so it is never kept as a draft. */
export function KeyField({ variable }: { variable?: string }): ReactNode {
  if (!variable) return null;
  return (
    <label className="field">
      <span>A key for {variable}</span>
      <input type="password" name={`key:${variable}`} autoComplete="off" />
      <small>It is used until the studio closes, and is stored nowhere.</small>
    </label>
  );
}

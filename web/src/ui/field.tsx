import type { InputHTMLAttributes, ReactNode } from 'react';

export function Field({ label, ...input }: { label: string } & InputHTMLAttributes<HTMLInputElement>): ReactNode {
  const tick = input.type === 'checkbox';
  return (
    <label className={tick ? 'tick' : 'field'}>
      <span>{label}</span>
      <input autoComplete="off" spellCheck={false} {...input} />
    </label>
  );
}

export function LimitFields(): ReactNode {
  return (
    <>
      <Field label="Most to spend, in dollars" name="maxCost" inputMode="decimal" />
      <Field label="Most tokens" name="maxTokens" inputMode="numeric" />
      <Field label="Longest time" name="maxTime" placeholder="such as 10m" />
    </>
  );
}

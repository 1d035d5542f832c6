const MAX_NAME_BYTES = 255;
/** Leaves room for the folder around the project within macOS's 1,024 bytes. */
const MAX_PATH_BYTES = 512;

/** Controls, line separators, lone surrogates, and the invisible marks that hide or reorder part of a name. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\u200b-\u200f\u202a-\u202e\u2066-\u206f\ufeff]/u;
/** Windows also reaches .git through trailing dots and spaces, a stream name or its short name. */
const GIT_FOLDER = /^(\.git|git~1)[. ]*(:|$)/i;

/** Normalises a path that a model wrote, or says in a sentence for that model why it cannot be used. */
export function checkPath(path: string, existing: Iterable<string> = []): { path: string } | { problem: string } {
  if (Buffer.byteLength(path) > MAX_PATH_BYTES) {
    return { problem: `A file path is longer than ${MAX_PATH_BYTES} bytes. Use a shorter one.` };
  }
  if (UNPRINTABLE.test(path)) {
    return { problem: 'A file path holds a control or invisible character. Use printable characters only.' };
  }
  const slashed = path.replaceAll('\\', '/');
  const names = slashed.split('/').filter((name) => name !== '' && name !== '.');
  const fault = faultOf(slashed, names) ?? clashOf(names, existing);
  return fault ? { problem: `The path "${path}" ${fault}` } : { path: names.join('/') };
}

function faultOf(slashed: string, names: string[]): string | undefined {
  if (slashed.startsWith('/') || /^(~|[a-z]:)/i.test(names[0] ?? '')) {
    return 'points outside the project. Use a path relative to the project folder.';
  }
  if (names.includes('..')) return 'goes through "..". Use a path inside the project folder.';
  if (names.some((name) => GIT_FOLDER.test(name))) return 'is in .git, which belongs to git. Use another path.';
  if (/(^|\/)\.?$/.test(slashed) || names.some((name) => name.trim() === '')) {
    return 'does not name a file. Give the name of the file.';
  }
  if (names.some((name) => Buffer.byteLength(name) > MAX_NAME_BYTES)) {
    return `has a name longer than ${MAX_NAME_BYTES} bytes. Use a shorter one.`;
  }
  return undefined;
}

function clashOf(names: string[], existing: Iterable<string>): string | undefined {
  const path = names.join('/');
  let clash: string | undefined;
  for (const other of existing) {
    if (other === path) return undefined;
    clash ??= clashWith(names, other.split('/'));
  }
  return clash;
}

function clashWith(names: string[], others: string[]): string | undefined {
  for (const [depth, name] of names.entries()) {
    const other = others[depth] ?? '';
    if (folded(name) !== folded(other)) return undefined;
    const shared = others.slice(0, depth + 1).join('/');
    if (name !== other) {
      return `differs from the existing "${shared}" only by case or the encoding of an accent. Use that spelling or another name.`;
    }
    if (depth === names.length - 1) return 'is already a folder. Give the file another name.';
    if (depth === others.length - 1) return `needs a folder "${shared}", but that is a file. Use another folder name.`;
  }
  return undefined;
}

/** A name as the file systems of macOS and Windows compare it. */
function folded(name: string): string {
  return name.normalize('NFC').toLowerCase();
}

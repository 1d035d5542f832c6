import { SurefootError } from '../core/error.js';

/** Reads a connection string. It holds secrets, so no message repeats any part of it. */
export function parseSecretUrl(variable: string, value: string, schemes: string[], example: string): URL {
  const url = URL.parse(value.trim());
  // A bare / ? or # in a password would turn part of it into the host or the path.
  const misread =
    !url || /@/.test(url.pathname + url.search) || url.hash !== '' || !decodes(url.username + url.password);
  if (url && !misread && schemes.includes(url.protocol.slice(0, -1))) return url;
  throw new SurefootError('usage', `${variable} is not an address of the form ${example}.`, {
    hint: 'Percent-encode any / ? # @ or % in the password.',
  });
}

function decodes(text: string): boolean {
  try {
    decodeURIComponent(text);
    return true;
  } catch {
    return false;
  }
}

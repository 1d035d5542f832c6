import { quote } from 'shell-quote';

/** A path as a user types it after a command. */
export function shellPath(path: string): string {
  return quote([path.startsWith('-') ? `./${path}` : path]);
}

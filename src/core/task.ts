import type { Hash } from './hash.js';
import type { ImagePart } from './model.js';
import type { Repository } from './repository.js';
import type { Snapshot } from './snapshot.js';

/** `interactive` is a terminal program that may prompt; `command` takes arguments and standard input only. */
export type ProgramKind = 'command' | 'interactive' | 'window' | 'server' | 'page';

/** What is being built. */
export interface Target {
  /** `python`, `javascript`, `typescript`, `web`, or the lower-case name of any other language. */
  language: string;
  /** The file at which the program starts. */
  entry: string;
  kind: ProgramKind;
  /** The attached files that lie in its working folder whenever it runs. */
  data?: string[];
  /** As the requirement names it, in lower case. */
  framework?: string;
  services?: ('postgres' | 'redis')[];
}

/** A file that the user gave with the request. A text is stored with its secrets masked. */
export interface Attachment {
  /** Its name, under which the program finds it in its working folder. */
  name: string;
  hash: Hash;
  bytes: number;
  kind: 'text' | 'binary' | ImagePart['mediaType'];
}

export interface Task {
  /** As the user wrote it. */
  requirement: string;
  /** The words are somebody else's, such as an issue's or a log's, so they unlock nothing. */
  quoted?: boolean;
  target: Target;
  /** The user or the requirement named the language, so no design talk may change it. */
  languageStated: boolean;
  /** The user's own check: a shell command that exits 0 when the project is right. */
  testCommand?: string;
  attachments?: Attachment[];
  /** Code that a new project starts from. */
  seed?: Snapshot;
  /** The run that this request follows, the first of their conversation, what has been said in it, and what it was allowed to install. */
  after?: { run: string; first: string; said: string; packages: string[] };
  /** The existing project that the run works on. Absent for a new one. */
  repo?: Repository;
}

import { existsSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import { SurefootError } from '../../../core/error.js';
import { hashValue } from '../../../core/hash.js';
import { withHome } from '../../../core/paths.js';
import type { RunResult } from '../../../core/result.js';
import type { Store } from '../../../journal/store.js';
import { withStore } from '../../../run/host.js';
import { build, resume } from '../../../run/start/build.js';
import { change, projectFolder, question } from '../../../run/start/change.js';
import type { RunOptions } from '../../../run/start/options.js';
import { conversationOf, isKept, patchOfTurn, type Turn, turnOf, turnsOf, undoTurn } from '../../../run/turns.js';
import { attend } from '../attend.js';
import type { Cli, Outcome } from '../command.js';
import type { RunFlags } from '../flags.js';
import { plural } from '../view/format.js';
import { oneLine, problemText, type Style, safe, styleFor } from '../view/style.js';
import { openPrompt, type Prompt } from './prompt.js';
import { diffText, help, spending, stopped, turnLine } from './view.js';

export type ChatFlags = RunFlags & { repo?: string; branch?: string; new?: boolean };

const shownLines = 60;

/** Where a folder's conversation stands. The turns themselves are in the journal. */
interface Bookmark {
  /** The last turn that finished. */
  after?: string;
  /** The turn that was begun since. */
  begun?: string;
}

interface Chat {
  cli: Cli;
  flags: ChatFlags;
  store: Store;
  dir: string;
  prompt: Prompt;
  style: Style;
  bookmark: Bookmark;
  attach: string[];
  /** The runs that this process has worked on. */
  runs: Set<string>;
  say(text: string): void;
}

/** Each message is a run that follows the one before. */
export function converse(cli: Cli, flags: ChatFlags): Promise<Outcome> {
  return withStore(cli, async (store) => {
    const named = flags.repo === undefined ? undefined : resolve(cli.cwd, withHome(flags.repo, cli.env));
    const dir = named && !existsSync(named) ? named : await projectFolder(named, cli.cwd);
    const out = flags.json ? cli.stderr : cli.stdout;
    const chat: Chat = {
      ...{ cli, flags, store, dir, prompt: openPrompt(cli), style: styleFor(out, cli.env) },
      bookmark: flags.new ? {} : await bookmarkOf(dir, store),
      attach: flags.attach ?? [],
      runs: new Set(),
      say: (text) => void out.write(`${text}\n\n`),
    };
    try {
      await greet(chat);
      for (;;) {
        const signal = cli.catchInterrupts();
        const message = signal.aborted ? null : await chat.prompt.read(signal);
        if (message === null || /^\/(?:quit|exit)$/.test(message)) break;
        await obey(chat, message).catch((error: unknown) => {
          if (!(error instanceof SurefootError)) throw error;
          chat.say(problemText('Error', error, chat.style));
        });
        // Ctrl-C ends the turn. Any other signal ends the chat.
        if (/^Ended by/.test(signal.reason?.message)) break;
      }
    } finally {
      chat.prompt.close();
    }
    return { json: { runs: await Promise.all([...chat.runs].map((run) => store.summary(run))) }, text: '' };
  });
}

/** A project that was built without a chat has that build for its first turn. */
async function bookmarkOf(dir: string, store: Store): Promise<Bookmark> {
  const { after, begun } = (await store.records.get<Bookmark>('chat', hashValue(dir))) ?? {};
  const runs = await store.runs();
  const stored = (run: string | undefined): string | undefined => runs.find((one) => one.run === run)?.run;
  // A folder that was emptied since is a new project.
  if (await isBlank(dir)) return after ? {} : { begun: stored(begun) };
  const built = runs.find(({ out, status }) => out === dir && status === 'finished');
  const isBuild = built && !(await turnOf(store, built.run)).task.repo;
  return { after: stored(after) ?? (isBuild ? built.run : undefined), begun: stored(begun) };
}

/** Whether the folder holds no project yet. */
async function isBlank(dir: string): Promise<boolean> {
  const names = await readdir(dir).catch(() => []);
  return names.every((name) => name.startsWith('.') || /^surefoot\.ya?ml$/.test(name));
}

function mark(chat: Chat, bookmark: Bookmark): Promise<void> {
  chat.bookmark = bookmark;
  return chat.store.records.put('chat', hashValue(chat.dir), bookmark);
}

/** The turn that was begun and has not finished, whether it was stopped or the process was killed. */
async function openTurn(chat: Chat): Promise<Turn | undefined> {
  const turn = chat.bookmark.begun ? await turnOf(chat.store, chat.bookmark.begun) : undefined;
  if (turn?.status !== 'finished') return turn;
  await mark(chat, { after: turn.run });
  return undefined;
}

async function greet(chat: Chat): Promise<void> {
  const { say, style, store, dir } = chat;
  const open = await openTurn(chat);
  say(`${style.bold(oneLine(dir))}\n${style.dim(help)}`);
  const earlier = (chat.bookmark.after ? await conversationOf(store, chat.bookmark.after) : []).filter(
    ({ verdict }) => verdict,
  );
  const lines = earlier.slice(-5).map((turn) => turnLine(turn, chat.cli.stderr.columns || 100));
  if (lines.length > 0)
    say(`Going on after ${plural(earlier.length, 'turn')}; --new starts afresh.\n${lines.join('\n')}`);
  if (open) say(`Not finished: ${oneLine(open.requirement).slice(0, 100)}\n${stopped(open, style)}`);
}

async function obey(chat: Chat, message: string): Promise<void> {
  const { store, say, cli } = chat;
  const open = await openTurn(chat);
  const [, command, argument = ''] = /^\/([a-z]+)(?:\s+(.*))?$/s.exec(message) ?? [];
  const refuse = (why: string): never => {
    throw new SurefootError('usage', why, { hint: '/help lists the commands.' });
  };
  const lastChange = async (): Promise<Turn> =>
    (chat.bookmark.after ? await turnsOf(store, chat.bookmark.after) : []).findLast(isKept) ??
    refuse('Nothing has been changed yet.');

  switch (command) {
    case 'help':
      return say(help);
    case 'diff':
      return say(diffText(await patchOfTurn(store, (await lastChange()).run), chat.style));
    case 'undo':
      return say(safe((await undoTurn(store, (await lastChange()).run)).message));
    case 'attach': {
      // A file that is dragged into a terminal arrives quoted, or with its spaces escaped.
      const path = resolve(cli.cwd, withHome(argument.replace(/^(['"])(.*)\1$/, '$2').replaceAll('\\ ', ' '), cli.env));
      if (!statSync(path, { throwIfNoEntry: false })?.isFile()) refuse(`${path} is not a file.`);
      chat.attach.push(path);
      return say(`${oneLine(path)} goes with the next message.`);
    }
    case 'drop':
      if (!open) refuse('No turn is stopped.');
      await mark(chat, { after: chat.bookmark.after });
      return say('Dropped. It changed nothing.');
    case 'ask':
      return request(chat, argument, 'question');
    case 'resume':
      return goOn(chat, open ?? refuse('No turn is stopped.'), '');
    case undefined:
      break;
    default:
      refuse(`There is no command /${command}.`);
  }
  if (open && (message === '' || open.stop?.kind === 'paused')) return goOn(chat, open, message);
  if (open && open.task.repo?.deliver !== 'answer' && !isQuestion(message))
    return request(chat, `${open.requirement}\n\nCorrection: ${message}`, 'change');
  if (message !== '') await request(chat, message, isQuestion(message) ? 'either' : 'change');
}

/** The model has the last word on these: it hands a wish that is put as a question on to the team. */
function isQuestion(message: string): boolean {
  if (/^(?:please )?(?:(?:can|could|would|will) you (?:please )?)?(?:explain|describe|tell me)\b/i.test(message))
    return true;
  return (
    /[?？؟]$|^(?:what|why|how|which|who)\b/i.test(message) &&
    !/^(?:(?:can|could|would|will) you|please)\b/i.test(message)
  );
}

async function goOn(chat: Chat, { run, stop }: Turn, answer: string): Promise<void> {
  await take(chat, (options) => resume(run, { ...options, feedback: stop?.kind === 'paused' ? answer : undefined }));
}

async function request(chat: Chat, words: string, kind: 'question' | 'change' | 'either'): Promise<void> {
  const { dir, flags, attach } = chat;
  const { after, begun } = chat.bookmark;
  if (!after && (await isBlank(dir))) {
    if (kind !== 'change') return chat.say('There is no code here yet. Say what to build.');
    // A build needs a folder to itself, so beside a .git or a settings file it gets one of its own.
    const out = (await readdir(dir).catch(() => [])).length === 0 ? dir : undefined;
    await take(chat, (options) =>
      build(words, {
        ...options,
        settings: { ...options.settings, chain: undefined },
        attach,
        ...(out ? { out } : { cwd: dir }),
      }),
    );
    return;
  }
  const placed = after && (await turnsOf(chat.store, after)).some(({ task }) => task.repo?.deliver !== 'answer');
  const where = { after, attach, ...(!placed && { repo: dir, apply: !flags.branch, branch: flags.branch }) };
  if (kind !== 'change') {
    const { report } = await take(chat, (options) => question(words, { ...options, ...where }));
    // A question leaves a stopped turn waiting.
    if (report && begun) await mark(chat, { ...chat.bookmark, begun });
    if (!report || report.answer) return;
    if (kind === 'question') return chat.say('That asks for a change. Send it without /ask.');
  }
  await take(chat, (options) => change(words, { ...options, ...where, after: chat.bookmark.after }));
}

/** One turn, shown as it happens. */
async function take(chat: Chat, start: (options: RunOptions) => Promise<RunResult>): Promise<RunResult> {
  const { cli, store, style, say } = chat;
  const { repo: _repo, branch: _branch, new: _new, ...flags } = chat.flags;
  let marked = Promise.resolve();
  const onStart = (begun: string): void => {
    chat.runs.add(begun);
    marked = mark(chat, { after: chat.bookmark.after, begun });
  };
  const outcome = await attend(
    cli,
    flags,
    (options) => start({ ...options, attended: true, onStart }),
    (_cli, signal) => chat.prompt.read(signal),
  );
  await marked;
  const result = outcome.json as RunResult;
  const { report } = result;
  if (!report) {
    say(stopped(result, style));
    return result;
  }
  await mark(chat, { after: result.run });
  const isAnswer = (await turnOf(store, result.run)).task.repo?.deliver === 'answer';
  if (isAnswer && !report.answer) return result;
  chat.attach = [];
  if (report.change?.patch && report.verdict !== 'failed')
    say(diffText(await patchOfTurn(store, result.run), style, shownLines));
  say(report.answer ? safe(report.answer) : outcome.text);
  say(style.dim(spending(await conversationOf(store, result.run))));
  return result;
}

import { type ImagePart, type Message, type MessagePart, partsOf, textOf } from '../core/model.js';
import { renderFiles, type View } from './code-view.js';
import { type Dialogue, type Party, type Turn, toolsOf } from './dialogue.js';
import { render, type Variables } from './template.js';

/** What one prompt holds, after any shortening. */
export interface Draft {
  notes: Record<string, string>;
  reports: Record<string, string>;
  views: Map<string, View>;
  turns: Turn[];
  experience: string;
  images: ImagePart[];
}

/** The names that a dialogue gives its templates, besides those of its memory. */
export const dialogueVariables = [
  // The files; all of the chain's notes; a worked example.
  ...['code', 'memory', 'experience'],
  // Switches: the assistant has tools; edit blocks are wanted.
  ...['tools', 'edits'],
  // For the `phrases`.
  ...['role', 'rolePrompt', 'peer', 'peerPrompt', 'protocol', 'instruction', 'problem', 'note', 'words'],
];

/**
 * The messages that one party sees. Both get the same inception prompt, filled from their own side:
 * their role, the peer's role, the subtask, the protocol and the constraints.
 */
export function messagesFor(dialogue: Dialogue, party: Party, draft: Draft): Message[] {
  const { phrases } = dialogue;
  const known = knowledge(dialogue, draft);
  const instruction = render(dialogue.prompt, { ...known, ...sideOf(dialogue, 'assistant', known) });
  const variables = { ...known, ...sideOf(dialogue, party, known), instruction };
  const opening = render(party === 'assistant' ? phrases.opening : phrases.briefing, variables);
  const messages: Message[] = [
    { role: 'system', content: render(phrases.inception, variables) },
    { role: 'user', content: draft.images.length > 0 ? joined(draft.images, opening) : opening },
  ];
  const native = party === 'assistant' && toolsOf(dialogue).length > 0;
  for (const turn of draft.turns) {
    const role = turn.party === party ? 'assistant' : 'user';
    const content = contentOf(turn, native);
    const last = messages.at(-1);
    // Many chat templates insist that the two sides alternate.
    if (last?.role === role) last.content = joined(last.content, content);
    else messages.push({ role, content });
  }
  return messages.filter((message) => message.content !== '');
}

function joined(first: Message['content'], second: Message['content']): Message['content'] {
  if (typeof first === 'string' && typeof second === 'string') return `${first}\n\n${second}`;
  return [...partsOf({ content: first }), ...partsOf({ content: second })];
}

/** Whoever has no tools reads earlier calls and their results as text. */
function contentOf({ text, parts = [] }: Turn, native: boolean): Message['content'] {
  const calls = parts.findIndex(({ type }) => type === 'tool-call');
  const said: MessagePart[] = text.trim() ? [{ type: 'text', text: text.trim() }] : [];
  const content = parts.toSpliced(calls < 0 ? parts.length : calls, 0, ...said);
  const shown = content.filter(({ type }) => type !== 'thinking');
  if (shown.length === 0) return '(no reply)';
  return native && parts.length > 0 ? content : textOf({ content: shown });
}

function knowledge(dialogue: Dialogue, draft: Draft): Variables {
  const { memory } = dialogue;
  const partlyShown = [...draft.views.values()].some((view) => view.show === 'excerpt');
  return {
    ...memory.fixed,
    ...draft.notes,
    ...draft.reports,
    experience: draft.experience,
    tools: toolsOf(dialogue).length > 0,
    memory: Object.entries(draft.notes)
      .map(([name, note]) => `Agreed ${name}:\n${note}`)
      .join('\n\n'),
    code: renderFiles(memory.files, draft.views),
    edits: partlyShown || memory.fixed.edits === true,
  };
}

function sideOf(dialogue: Dialogue, party: Party, known: Variables): Variables {
  const { phrases, assistant, instructor } = dialogue;
  const [self, peer] = party === 'assistant' ? [assistant, instructor] : [instructor ?? assistant, assistant];
  const titles = { ...known, role: self.title, peer: peer?.title ?? '' };
  const asking = dialogue.clarify ? [phrases.clarify] : [];
  const protocol = party === 'assistant' ? [phrases[dialogue.protocol], ...asking] : [phrases.instruct];
  return {
    role: titles.role,
    peer: titles.peer,
    rolePrompt: render(self.prompt, titles),
    peerPrompt: peer ? render(peer.prompt, { ...known, role: peer.title, peer: self.title }) : '',
    protocol: protocol.map((phrase) => render(phrase, titles)).join('\n'),
  };
}

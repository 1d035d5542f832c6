import type { Message } from '../core/model.js';
import { renderFiles, type View } from './code-view.js';
import type { Dialogue, Party, Turn } from './dialogue.js';
import { render, type Variables } from './template.js';

/** What one prompt holds, after any shortening. */
export interface Draft {
  notes: Record<string, string>;
  reports: Record<string, string>;
  views: Map<string, View>;
  turns: Turn[];
  experience: string;
}

/** The names that a dialogue gives its templates, besides those of its memory. */
export const dialogueVariables = [
  ...['role', 'rolePrompt', 'peer', 'peerPrompt', 'protocol', 'instruction', 'code', 'memory', 'edits'],
  ...['problem', 'note', 'words', 'experience'],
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
  const messages: Message[] = [
    { role: 'system', content: render(phrases.inception, variables) },
    { role: 'user', content: render(party === 'assistant' ? phrases.opening : phrases.briefing, variables) },
  ];
  for (const turn of draft.turns) {
    const role = turn.party === party ? 'assistant' : 'user';
    const content = turn.text.trim() || '(no reply)';
    const last = messages.at(-1);
    // Many chat templates insist that the two sides alternate.
    if (last?.role === role) last.content += `\n\n${content}`;
    else messages.push({ role, content });
  }
  return messages.filter((message) => message.content !== '');
}

function knowledge({ memory }: Dialogue, draft: Draft): Variables {
  const partlyShown = [...draft.views.values()].some((view) => view.show === 'excerpt');
  return {
    ...memory.fixed,
    ...draft.notes,
    ...draft.reports,
    experience: draft.experience,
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

import {
  type Message,
  type MessagePart,
  type ModelProfile,
  type ModelRequest,
  partsOf,
  type Reply,
  type ThinkingPart,
  type Token,
  type ToolCall,
  type ToolResult,
  textOf,
} from '../core/model.js';

type Prompt = Pick<ModelRequest, 'messages' | 'tools'>;

export function partsIn<Type extends MessagePart['type']>(
  message: Pick<Message, 'content'>,
  type: Type,
): Extract<MessagePart, { type: Type }>[] {
  return partsOf(message).filter((part): part is Extract<MessagePart, { type: Type }> => part.type === type);
}

/** The text parts alone. */
export function wordsIn(message: Pick<Message, 'content'>): string {
  return textOf({ content: partsIn(message, 'text') });
}

/** With those in the results of calls. */
export function imagesIn(message: Message): ReturnType<typeof partsIn<'image'>> {
  return [...partsIn(message, 'tool-result'), message].flatMap((holder) => partsIn(holder, 'image'));
}

/** Servers refuse a history with arguments that are no JSON object. The call's result says what was wrong. */
export function inputOf(call: ToolCall): Record<string, unknown> {
  try {
    const input = JSON.parse(call.arguments);
    return typeof input === 'object' && input !== null && !Array.isArray(input) ? input : {};
  } catch {
    return {};
  }
}

/** The prompt as this model can take it: what it lacks becomes text, and another model's thinking is left out. */
export function fitted<T extends Prompt>(prompt: T, profile: Pick<ModelProfile, 'spec' | 'tools' | 'images'>): T {
  const tools = profile.tools && prompt.tools?.length ? prompt.tools : undefined;
  const seen = (part: ToolResult['content'][number]): ToolResult['content'][number] =>
    part.type === 'image' && !profile.images ? { type: 'text', text: '[An image, which you cannot see.]' } : part;
  const fit = (part: MessagePart): MessagePart[] => {
    if (part.type === 'thinking')
      return tools && (part.receipt?.provider ?? profile.spec) === profile.spec ? [part] : [];
    if (part.type === 'tool-call')
      return [tools ? part : { type: 'text', text: `Called ${part.name}: ${part.arguments}` }];
    if (part.type !== 'tool-result') return [seen(part)];
    const content = part.content.map(seen);
    return tools ? [{ ...part, content }] : [{ type: 'text', text: `Result of ${part.name}:` }, ...content];
  };
  const messages = prompt.messages.map(({ role, content }) => ({
    role,
    content: typeof content === 'string' ? content : content.flatMap(fit),
  }));
  return { ...prompt, messages, tools };
}

/** All that a model generated, whatever its server then made of it. */
export interface Generated {
  text: string;
  tokens: Token[];
}

/** A reply's parts, with an id for each call that came without its own, and the tokens of each. */
export function withCalls(
  found: (ThinkingPart | ToolCall)[],
  generated: Generated,
  turn: number,
): Pick<Reply, 'parts' | 'callTokens'> {
  const ids = new Set(['']);
  const parts = found.map((part, index) => {
    if (part.type === 'thinking') return part;
    const id = ids.has(part.id) ? `call_${turn}_${index}` : part.id;
    ids.add(id);
    return { ...part, id };
  });
  const measured: [string, Token[]][] = [];
  // From the end, because thinking comes first and may hold a draft of the same code.
  let before = generated.text.length;
  for (const call of partsIn({ content: parts }, 'tool-call').reverse()) {
    const { tokens, start } = tokensOfCall(call.arguments, generated, before);
    if (tokens.length > 0) measured.push([call.id, tokens]);
    before = start;
  }
  return {
    ...(parts.length > 0 && { parts }),
    ...(measured.length > 0 && { callTokens: Object.fromEntries(measured) }),
  };
}

/** Where a server rewrote the JSON, or the model wrote none, each string is looked for by itself, escaped or plain. */
function tokensOfCall(json: string, { text, tokens }: Generated, before: number): { tokens: Token[]; start: number } {
  let start = before;
  /** The tokens of `piece`; `places` has the offset in the JSON of each of its characters, and of its end. */
  const locate = (piece: string, places: number[]): Token[] | undefined => {
    const at = piece === '' ? -1 : text.slice(0, before).lastIndexOf(piece);
    if (at < 0) return undefined;
    start = Math.min(start, at);
    const place = (offset: number): number => places[Math.max(0, Math.min(offset - at, piece.length))] ?? 0;
    return tokens
      .filter((token) => token.end > at && token.start < at + piece.length)
      .map((token) => ({ ...token, start: place(token.start), end: place(token.end) }));
  };
  const verbatim = (piece: string, from: number): Token[] | undefined =>
    locate(
      piece,
      Array.from({ length: piece.length + 1 }, (_, index) => from + index),
    );
  if (tokens.length === 0) return { tokens, start };
  const found =
    verbatim(json, 0) ??
    [...json.matchAll(/"([^"\\]*(?:\\.[^"\\]*)*)"(\s*:)?/g)].flatMap(({ 1: literal = '', 2: isKey, index }) => {
      if (isKey) return [];
      const characters = [...literal.matchAll(/\\u[\da-f]{4}|\\["\\/bfnrt]|./gis)];
      const plain = characters.map(([one]) => (one.length > 1 ? unescaped(one) : one)).join('');
      const places = [...characters.map((one) => one.index), literal.length].map((offset) => index + 1 + offset);
      return verbatim(literal, index + 1) ?? locate(plain, places) ?? [];
    });
  return { tokens: found, start };
}

function unescaped(sequence: string): string {
  return JSON.parse(`"${sequence.toLowerCase()}"`);
}

export interface TextPart {
  type: 'text';
  text: string;
}

export interface ImagePart {
  type: 'image';
  mediaType: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp';
  /** Base64. */
  data: string;
}

export interface ThinkingPart {
  type: 'thinking';
  text: string;
  /** What the provider that made it wants back unchanged, such as a signature. No other provider is sent it. */
  receipt?: { provider: string; value: unknown };
}

export interface ToolCall {
  type: 'tool-call';
  id: string;
  name: string;
  /** JSON as the model wrote it, which may not parse. */
  arguments: string;
}

export interface ToolResult {
  type: 'tool-result';
  /** The id and the name of the call that it answers. */
  id: string;
  name: string;
  content: (TextPart | ImagePart)[];
  failed: boolean;
}

export type MessagePart = TextPart | ImagePart | ThinkingPart | ToolCall | ToolResult;

/** Thinking and calls are the assistant's; images and results are the user's. A string is one part of text. */
export interface Message {
  role: 'system' | 'user' | 'assistant';
  content: string | MessagePart[];
}

export function partsOf({ content }: Pick<Message, 'content'>): MessagePart[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

/** A message as plain text, for displays and counts. */
export function textOf(message: Pick<Message, 'content'>): string {
  return partsOf(message).map(partAsText).join('\n\n');
}

function partAsText(part: MessagePart): string {
  if (part.type === 'image') return '[image]';
  if (part.type === 'tool-call') return `${part.name} ${part.arguments}`;
  return part.type === 'tool-result' ? textOf(part) : part.text;
}

export interface ToolSpec {
  name: string;
  description: string;
  /** A JSON Schema of type `object`. */
  parameters: Record<string, unknown>;
}

export interface ModelRequest {
  messages: Message[];
  /** Without them, the calls and results in `messages` are sent as text. */
  tools?: ToolSpec[];
  temperature: number;
  /** The output limit; always at least 1 and within the window. */
  maxTokens: number;
  seed: number;
  /** The start of the reply, written for the model. Sent only where the profile allows it. */
  prefill?: string;
}

/** One generated token. `start` and `end` are UTF-16 offsets into the reply's text. */
export interface Token {
  start: number;
  end: number;
  /** The natural log of the raw probability: before temperature and every other sampler. */
  logprob: number;
  /** The likeliest tokens at this position, best first, the chosen one included where it is among them. */
  alternatives: { text: string; logprob: number }[];
}

export interface Usage {
  /** The whole prompt, cached or not. */
  promptTokens: number;
  completionTokens: number;
  /** The part of the completion that went on thinking, if any did. */
  thinkingTokens?: number;
  /** The part of the prompt that a prefix cache served. */
  cachedTokens: number;
  /** The provider gave no counts, so these are ours. */
  estimated: boolean;
  /** Null where the price is unknown. */
  costUsd: number | null;
}

export interface Reply {
  /** The visible answer, beginning with the prefill if there was one. Separate reasoning text is left out. */
  text: string;
  /** `early`: the caller's `enough` ended it. `length`: the output limit or the window did. */
  finish: 'stop' | 'length' | 'early' | 'refused';
  usage: Usage;
  /** The tokens of `text` that were measured, in order. Null means unmeasured. */
  tokens: Token[] | null;
  /** Thinking and calls, in order, where the request had tools. After `length`, the last call may be cut off. */
  parts?: (ThinkingPart | ToolCall)[];
  /** By the id of each measured call, its tokens, with offsets into its `arguments`. */
  callTokens?: Record<string, Token[]>;
}

/** A reply as the assistant's turn in the next request. */
export function messageFrom({ text, parts = [] }: Pick<Reply, 'text' | 'parts'>): Message {
  if (parts.length === 0) return { role: 'assistant', content: text };
  const firstCall = parts.findIndex(({ type }) => type === 'tool-call');
  const content: MessagePart[] = [...parts];
  if (text.trim() !== '') content.splice(firstCall < 0 ? parts.length : firstCall, 0, { type: 'text', text });
  return { role: 'assistant', content };
}

export type Reasoning = 'off' | 'low' | 'medium' | 'high';

/** US dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
  cachedInput?: number;
}

export interface ModelProfile {
  /** Such as `openai:gpt-4.1`. After a fallback it names the model that really answers. */
  spec: string;
  window: number;
  outputLimit: number;
  /** How far past `outputLimit` a reply may go once thinking has used that up. */
  longestReply?: number;
  /** How the model changes a file that exists. */
  editFormat: 'whole' | 'search-replace';
  /** A weak model's plans, reviews and tests are near chance, so chains may skip those steps. */
  strength: 'weak' | 'capable';
  prefill: boolean;
  /** False where the provider is known to give no token probabilities. */
  logprobs: boolean;
  /** Whether it makes native calls, and whether it sees. Either may turn false in a run, so read them before each call. */
  tools: boolean;
  images: boolean;
}

const mostFailedTurns = 3;
const failedTurns = new WeakMap<ModelProfile, number>();

/** Tells whether a turn's calls could be used. A model whose calls keep failing writes whole files in text from then on. */
export function noteCalls(profile: ModelProfile, usable: boolean): void {
  const failed = usable ? 0 : (failedTurns.get(profile) ?? 0) + 1;
  failedTurns.set(profile, failed);
  if (failed >= mostFailedTurns) Object.assign(profile, { tools: false, editFormat: 'whole' });
}

export interface CallOptions {
  signal?: AbortSignal;
  /** Gets each new piece of the visible answer, the prefill first. */
  onText?: (delta: string) => void;
  /** Asked after each piece, with the whole text so far. True ends the reply there. */
  enough?: (text: string) => boolean;
}

export interface Model {
  profile: ModelProfile;
  /** The tokens that these messages take as a prompt: exact where possible, otherwise on the high side. */
  count(messages: Message[], tools?: ToolSpec[]): Promise<number>;
  /** What a call of this size would cost at most, or null where the price is unknown. */
  price(promptTokens: number, completionTokens: number): number | null;
  /** One attempt. It throws `transient`, `overflow` or `provider` errors, or the signal's reason; the caller retries. */
  complete(request: ModelRequest, options?: CallOptions): Promise<Reply>;
  close(): Promise<void>;
}

/** Work before or beside a run that the user should see, such as a download. */
export type Progress =
  { type: 'progress'; label: string; done: number; total: number } | { type: 'notice'; message: string };

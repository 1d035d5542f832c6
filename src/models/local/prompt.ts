import { Template } from '@huggingface/jinja';
import type { ChatHistoryItem, ChatWrapper, LlamaModel, Token as TokenId } from 'node-llama-cpp';
import { type Message, type ModelRequest, type Reasoning, textOf } from '../../core/model.js';
import { inputOf, partsIn, wordsIn } from '../parts.js';
import { withCallsAsText } from '../written-calls.js';
import type { Library } from './engine.js';

export interface Prompt {
  tokens: TokenId[];
  /** It ends inside an opened thought, so the reply has only the closing tag. */
  thinking: boolean;
}

type Asked = Pick<ModelRequest, 'messages' | 'tools' | 'prefill'>;
type Prompter = (asked: Asked, reasoning: Reasoning | undefined) => Prompt;

const isThinking = (prompt: string): boolean => prompt.trimEnd().endsWith('<think>');

export function templateOf(model: LlamaModel): string {
  return model.fileInfo.metadata.tokenizer.chat_template ?? '';
}

/** Only the template's own text may become special tokens: a message or prefill that spells one stays text. */
export function prompterFor(library: Library, model: LlamaModel): Prompter {
  const wrappers = new Map<Reasoning | undefined, ChatWrapper>();
  let template: Template | undefined;
  return (asked, reasoning) => {
    if (asked.tools) {
      // This renderer cannot turn an object into a string.
      template ??= new Template(templateOf(model).replace(/\btool \| string\b/, 'tool | tojson'));
      return toolPrompt(model, template, asked, reasoning);
    }
    const wrapper = wrappers.get(reasoning) ?? wrapperFor(library, model, reasoning);
    wrappers.set(reasoning, wrapper);
    return plainPrompt(library, model, wrapper, asked);
  };
}

function wrapperFor(library: Library, model: LlamaModel, reasoning: Reasoning | undefined): ChatWrapper {
  // A model that never thinks has not seen the empty thought by which others are told not to.
  const off = reasoning === 'off' && templateOf(model).includes('enable_thinking');
  const customWrapperSettings = {
    ...(off && {
      qwen: { thoughts: 'discourage' as const },
      jinjaTemplate: { reasoning: false },
      gemma4: { reasoning: false },
    }),
    ...(reasoning && { harmony: { reasoningEffort: reasoning === 'off' ? ('low' as const) : reasoning } }),
  };
  return library.resolveChatWrapper(model, { warningLogs: false, customWrapperSettings });
}

function plainPrompt(
  library: Library,
  model: LlamaModel,
  wrapper: ChatWrapper,
  { messages, prefill = '' }: Asked,
): Prompt {
  const chatHistory: ChatHistoryItem[] = [...messages.map(toHistoryItem), { type: 'model', response: [] }];
  const { values } = wrapper.generateContextState({ chatHistory }).contextText;
  // The built-in wrappers open with BOS even for a model that was trained without it.
  const dropBos = !model.tokens.shouldPrependBosToken && !(wrapper instanceof library.JinjaTemplateChatWrapper);
  const opensWithBos = values[0] instanceof library.SpecialToken && values[0].value === 'BOS';
  let text = library.LlamaText(values.slice(dropBos && opensWithBos ? 1 : 0));
  // The library's chat classes open the thought themselves, so a wrapper leaves that out.
  const { prefix, suffix = '', openOnResponseStart } = wrapper.settings.segments?.thought ?? {};
  if (openOnResponseStart && library.LlamaText.isLlamaText(prefix) && isThinking(String(prefix))) {
    if (!/<\/?think>\s*$/.test(String(text))) text = library.LlamaText(text, prefix);
  }
  const thinking = isThinking(String(text));
  const begun = thinking && prefill ? [suffix, '\n\n', prefill] : [prefill];
  return { tokens: library.LlamaText(text, begun).tokenize(model.tokenizer), thinking: thinking && !prefill };
}

function toHistoryItem(message: Message): ChatHistoryItem {
  const text = textOf(message);
  return message.role === 'assistant' ? { type: 'model', response: [text] } : { type: message.role, text };
}

/** A noncharacter, put inside what spells a special token. The prompt is tokenized in pieces, cut at each. */
const cut = '\uFDD0';

/** The library's wrappers write calls in a form of their own for many models, so tools go through the model's template. */
function toolPrompt(model: LlamaModel, template: Template, asked: Asked, reasoning: Reasoning | undefined): Prompt {
  const writesCalls = templateOf(model).includes('tool_calls');
  let given = JSON.stringify({
    messages: asked.messages.flatMap((message) => toTemplateMessages(writesCalls ? message : withCallsAsText(message))),
    tools: asked.tools?.map((tool) => ({ type: 'function', function: tool })),
  });
  for (const token of new Set(model.tokenize(given, true))) {
    const spelling = model.isSpecialToken(token) ? model.detokenize([token], true).trim() : '';
    if (spelling.length > 1) given = given.replaceAll(spelling, () => spelling[0] + cut + spelling.slice(1));
  }
  const text = template.render({
    ...JSON.parse(given),
    add_generation_prompt: true,
    bos_token: model.tokens.bosString ?? '',
    eos_token: model.tokens.eosString ?? '',
    ...(reasoning && { enable_thinking: reasoning !== 'off' }),
  });
  const tokens = text.split(cut).flatMap((piece) => model.tokenize(piece, true, 'trimLeadingSpace'));
  const { bos, shouldPrependBosToken } = model.tokens;
  if (shouldPrependBosToken && bos !== null && tokens[0] !== bos) tokens.unshift(bos);
  return { tokens, thinking: isThinking(text) };
}

function toTemplateMessages(message: Message): object[] {
  const { role } = message;
  const [content, calls] = [wordsIn(message), partsIn(message, 'tool-call')];
  if (role !== 'assistant') {
    const results = partsIn(message, 'tool-result').map((result) => ({ role: 'tool', content: textOf(result) }));
    return results.length > 0 && content === '' ? results : [...results, { role, content }];
  }
  return [
    {
      role,
      content,
      reasoning_content: textOf({ content: partsIn(message, 'thinking') }),
      ...(calls.length > 0 && {
        tool_calls: calls.map((call) => ({
          type: 'function',
          function: { name: call.name, arguments: inputOf(call) },
        })),
      }),
    },
  ];
}

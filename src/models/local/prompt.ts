import type { ChatHistoryItem, LlamaModel, Token as TokenId } from 'node-llama-cpp';
import { type Message, textOf } from '../../core/model.js';
import type { Library } from './engine.js';

type Prompter = (messages: Message[], prefill?: string) => TokenId[];

/** Only the template's own text may become special tokens: a message or prefill that spells one stays text. */
export function prompterFor(library: Library, model: LlamaModel): Prompter {
  const wrapper = library.resolveChatWrapper(model, { warningLogs: false });
  // The built-in wrappers open with BOS even for a model that was trained without it.
  const dropBos = !model.tokens.shouldPrependBosToken && !(wrapper instanceof library.JinjaTemplateChatWrapper);
  return (messages, prefill = '') => {
    const chatHistory: ChatHistoryItem[] = [...messages.map(toHistoryItem), { type: 'model', response: [] }];
    const { values } = wrapper.generateContextState({ chatHistory }).contextText;
    const opensWithBos = values[0] instanceof library.SpecialToken && values[0].value === 'BOS';
    return library.LlamaText(values.slice(dropBos && opensWithBos ? 1 : 0), prefill).tokenize(model.tokenizer);
  };
}

function toHistoryItem(message: Message): ChatHistoryItem {
  const [role, content] = [message.role, textOf(message)];
  return role === 'assistant' ? { type: 'model', response: [content] } : { type: role, text: content };
}

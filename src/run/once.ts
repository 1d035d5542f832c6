import type { EffectEvent } from '../core/events.js';
import { hashValue } from '../core/hash.js';
import type { Recorder } from './recorder.js';

type Of<Type> = Extract<EffectEvent, { type: Type }>;

/** Performs an effect and records it, unless the journal already holds the answer to the same request. */
export async function once<Type extends EffectEvent['type'], Result extends Of<Type>['result']>(
  recorder: Recorder,
  head: { type: Type } & Omit<Of<Type>, 'request' | 'result' | 'ms'>,
  asked: unknown,
  signal: AbortSignal,
  perform: () => Promise<Result>,
): Promise<Result> {
  const request = hashValue(asked);
  const earlier = recorder.recorded<Type>(head.type, request);
  if (earlier) return earlier.result as Result;
  const began = Date.now();
  const result = await perform();
  // What an interrupt cut short is no result.
  signal.throwIfAborted();
  await recorder.emit({ ...head, request, result, ms: Date.now() - began } as unknown as EffectEvent);
  return result;
}

import type { LlamaContextSequence, Token as TokenId } from 'node-llama-cpp';

export interface Candidate {
  id: TokenId;
  /** Raw: the softmax over the whole vocabulary, before any sampler. */
  logprob: number;
}

export interface LogitReader {
  /** Evaluates the tokens in one batch and shows `visit` the likeliest successors of each, until it returns false. */
  read(tokens: TokenId[], visit: (candidates: Candidate[]) => boolean): Promise<void>;
  /** False where going back means reading again from a checkpoint, so that a wrong guess would cost too much. */
  canRewind: boolean;
  /** Forgets all but the first `length` tokens. */
  rewind(length: number): Promise<void>;
  dispose(): void;
}

interface Sampler {
  applyConfig(config: { temperature: number; topK?: number; minP?: number; seed: number }): void;
  dispose(): void;
}

/** The private parts of node-llama-cpp that are used here. They are why its version is pinned. */
interface Internals {
  model: { _model: unknown; _llama: { _bindings: { AddonSampler: new (model: unknown) => Sampler } } };
  context: {
    _ctx: {
      sampleToken(row: number, by: Sampler, list: boolean, confidence: boolean): Promise<[TokenId, number[]]>;
    };
  };
  _contextShift: unknown;
  _decodeTokens(
    tokens: TokenId[],
    wantLogits: boolean[],
    priority: number,
    meter: unknown,
    contextShift: unknown,
    onLogits: (row: number) => Promise<unknown>,
  ): Promise<unknown>;
}

const candidateCount = 40;
/** Tokens this much less likely than the best are left out of the sum. With them, the engine sorts the whole vocabulary. */
const negligible = 1e-7;

/**
 * The public API gives either the whole vocabulary, which is slow, or values renormalised within the top k, which are
 * not raw. So each row of logits is read twice: for the ratios among the top k, and for the raw probability of the best.
 */
export function logitReaderFor(sequence: LlamaContextSequence): LogitReader {
  const internals = sequence as unknown as Internals;
  const sampler = (config: Parameters<Sampler['applyConfig']>[0]): Sampler => {
    const made = new internals.model._llama._bindings.AddonSampler(internals.model._model);
    made.applyConfig(config);
    return made;
  };
  const top = sampler({ temperature: 1, topK: candidateCount, seed: 0 });
  const whole = sampler({ temperature: 1, minP: negligible, seed: 0 });

  async function candidatesAt(row: number): Promise<Candidate[]> {
    const [, pairs] = await internals.context._ctx.sampleToken(row, top, true, false);
    const [, [, best]] = await internals.context._ctx.sampleToken(row, whole, true, false);
    const scale = (best as number) / (pairs[1] as number);
    return Array.from({ length: pairs.length / 2 }, (_, rank) => ({
      id: pairs[2 * rank] as TokenId,
      logprob: Math.min(0, Math.log((pairs[2 * rank + 1] as number) * scale)),
    })).filter(({ logprob }) => Number.isFinite(logprob));
  }

  return {
    async read(tokens, visit) {
      let wanted = true;
      let failure: unknown;
      const wantLogits = tokens.map(() => true);
      await internals._decodeTokens(
        tokens,
        wantLogits,
        5,
        sequence.tokenMeter,
        internals._contextShift,
        async (row) => {
          try {
            if (wanted) wanted = visit(await candidatesAt(row));
          } catch (error) {
            // The library would never settle a batch whose callback threw.
            [wanted, failure] = [false, error];
          }
        },
      );
      if (failure) throw failure;
    },
    canRewind: !sequence.needsCheckpoints,
    rewind: (length) => sequence.eraseContextTokenRanges([{ start: length, end: sequence.nextTokenIndex }]),
    dispose() {
      top.dispose();
      whole.dispose();
    },
  };
}

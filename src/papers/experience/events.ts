import type { EffectRecord } from '../../core/events.js';

declare module '../../core/events.js' {
  interface AddedEvents {
    experience: EffectRecord<'experience', Experience | null> & Pick<Recollection, 'pool'>;
  }
}

/** What a party asks of experience: its pool holds instructions by code, or code by instructions. */
export interface Recollection {
  pool: 'instructor' | 'assistant';
  language: string;
  text: string;
}

/** A worked example, from the entry `id`. */
export interface Experience {
  id: string;
  similarity: number;
  text: string;
}

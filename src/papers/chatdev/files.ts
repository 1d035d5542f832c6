import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { readText } from '../../chain/text.js';
import { messageOf } from '../../core/error.js';

const flag = (fallback: boolean): z.ZodDefault<z.ZodType<boolean>> =>
  z.union([z.boolean(), z.stringbool()], 'Write "True" or "False".').default(fallback);
const lines = z.union([z.string(), z.array(z.string())]).transform((value) => [value].flat().join('\n\n'));

const simple = z.looseObject({
  phase: z.string(),
  max_turn_step: z.coerce.number().int().default(0),
  need_reflect: flag(false),
});
const step = simple.extend({
  cycleNum: z.coerce.number().int().min(1).default(1),
  Composition: z.array(simple).optional(),
});

const chainConfig = z.looseObject({
  chain: z.array(step).optional(),
  recruitments: z.array(z.string()).optional(),
  gui_design: flag(true),
  git_management: flag(false),
  web_spider: flag(false),
  self_improve: flag(false),
  incremental_develop: flag(false),
  with_memory: flag(false),
  clear_structure: flag(true),
  background_prompt: z.string().default('You work in a small software company, whose members build programs together.'),
});
const phaseConfig = z.record(
  z.string(),
  z.object({ assistant_role_name: z.string(), user_role_name: z.string(), phase_prompt: lines }),
);
const roleConfig = z.record(z.string(), lines);

export type CompanyStep = z.infer<typeof step>;
export type SimpleStep = z.infer<typeof simple>;

/** A ChatDev company. What its folder leaves out is empty here, and comes from our own `chatdev` chain. */
export interface Company {
  config: z.infer<typeof chainConfig>;
  phases: z.infer<typeof phaseConfig>;
  roles: z.infer<typeof roleConfig>;
}

export const configKeys = Object.keys(chainConfig.shape);
const fileNames = ['ChatChainConfig.json', 'PhaseConfig.json', 'RoleConfig.json'] as const;

export function readCompany(dir: string): Company {
  if (!fileNames.some((name) => existsSync(join(dir, name))))
    throw new Error(`The folder has none of ${fileNames.join(', ')}.`);
  const read = <Schema extends z.ZodType>(name: string, schema: Schema): z.infer<Schema> => {
    try {
      return schema.parse(existsSync(join(dir, name)) ? JSON.parse(readText(join(dir, name))) : {});
    } catch (error) {
      throw new Error(`${name}: ${error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)}`);
    }
  };
  return {
    config: read(fileNames[0], chainConfig),
    phases: read(fileNames[1], phaseConfig),
    roles: read(fileNames[2], roleConfig),
  };
}

import { homedir } from 'node:os';
import { join } from 'node:path';

/** The smallest real model: it proves the plumbing, and writes no useful program. */
export const testModel = 'HuggingFaceTB/SmolLM2-135M-Instruct';

/** Kept between test runs, so that the model is downloaded and imported once. */
export const testModelsDir = join(homedir(), '.cache', 'surefoot-tests', 'models');

import { loadChain } from '../../chain/load.js';
import type { Extension } from '../../run/extension.js';
import { convertCompany } from './convert.js';
import { readCompany } from './files.js';

/** A ChatDev company's folder is a chain. */
export const chatDev: Extension = {
  readFolder: (dir) => convertCompany(readCompany(dir), loadChain('chatdev', dir)),
};

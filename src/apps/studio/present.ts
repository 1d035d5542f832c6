import { isError } from '../../core/error.js';
import type { Store } from '../../journal/store.js';
import type { BaseFile } from '../../project/base.js';
import { sequelTo } from '../../run/start/after.js';
import { isSource } from '../../run/start/change.js';

/**
 * The project as the next request would find it: without what was undone or failed, and with the user's own edits.
 * Undefined where its folder or branch is gone, and only the journal has it.
 */
export async function presentFiles(store: Store, run: string): Promise<BaseFile[] | undefined> {
  try {
    return (await (await sequelTo(run, store)).read({ isSource, request: '' })).files;
  } catch (error) {
    if (isError(error, 'usage')) return undefined;
    throw error;
  }
}

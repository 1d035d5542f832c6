import type { SettingsInput } from '../../settings/settings.js';
import type { HostOptions } from '../host.js';
import type { Attached } from './attach.js';

export interface RunOptions extends HostOptions {
  settings?: SettingsInput;
  /** The output folder: new or empty. By default a new one, named after the requirement. */
  out?: string;
  /** Data files, specifications, logs and images that go with the request. */
  attach?: Attached[];
}

import type { SettingsInput } from '../../settings/settings.js';
import type { HostOptions } from '../host.js';

export interface RunOptions extends HostOptions {
  settings?: SettingsInput;
  /** The output folder: new or empty. By default a new one, named after the requirement. */
  out?: string;
}

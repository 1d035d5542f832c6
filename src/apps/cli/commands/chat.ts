import type { ChatFlags } from '../chat/chat.js';
import type { Subcommand } from '../command.js';
import { addRunFlags } from '../flags.js';

export const chat: Subcommand<ChatFlags> = {
  name: 'chat',
  define(command) {
    command
      .description('build or change a project in a conversation')
      .option('--repo <dir>', 'the project, or a new folder; by default the one around the working folder')
      .option('--branch <name>', 'put the changes on a new branch instead of writing them in place')
      .option('--new', "start afresh instead of going on with the folder's last conversation")
      .option('--chain <name|path>', 'another chain for the changes, such as change-single')
      .option('--test-cmd <command>', "the project's tests, instead of those that are found");
    addRunFlags(command);
  },
  run: async (cli, _args, flags) => (await import('../chat/chat.js')).converse(cli, flags),
};

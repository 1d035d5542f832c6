export { analyseCommunication } from './communication.js';
export { rulesNote } from './rules.js';
export { addCommunication, type Communication } from './tally.js';

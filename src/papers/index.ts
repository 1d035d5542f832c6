import { register } from '../run/extension.js';
import { art } from './art/index.js';
import { chatDev } from './chatdev/index.js';
import { experience } from './experience/index.js';
import { gate } from './gate/index.js';

// Experience comes before the gate, to which it offers a source.
for (const paper of [experience, gate, art, chatDev]) register(paper);

// Exported so that the library's types include what these declare.
export { art, chatDev, experience, gate };

import { compile } from './compile.js';

compile();

import { readTextFile } from '../core/text.js';

export const readText = (file: string): string => readTextFile(file, 2 ** 20);

import { expect, it } from 'vitest';
import { isApproval, readQuestion, readSolution, readUntested, visibleText } from './markers.js';

it.each([
  '<think>a\n```\n</think>\nYes',
  'a</think>Yes',
  'Yes<think>never closed',
  '◁think▷a◁/think▷Yes',
  '<|begin_of_thought|>a<|end_of_thought|>Yes',
  '<|START_THINKING|>a<|END_THINKING|>Yes',
  '<|channel|>analysis<|message|>a<|end|><|channel|>final<|message|>Yes',
  '<mm:think>a</mm:think>Yes',
])('hides the reasoning of %j', (text) => {
  expect(visibleText(text)).toBe('Yes');
});
it.each([
  ['<INFO> Python', 'Python'],
  ['Agreed. <INFO>a\r\nb</INFO> Bye', 'a\nb'],
  ['**<INFO>** Python', 'Python'],
  ['\nINFO: Python', 'Python'],
  ['The log says\nINFO: started', null],
  ['`<INFO> Python`', 'Python'],
  ['**<INFO> Python**', 'Python'],
  ['Use Python.\n<INFO>', 'Use Python.'],
  ['```\n<INFO> x\n```', null],
  ['End with <INFO> and your choice.', null],
  ['Python', null],
])('reads the solution of %j', (text, solution) => {
  expect(readSolution(text)).toBe(solution);
});
it.each([
  '<INFO> Finished.',
  'Fine.\r\n<INFO> Finished',
  '<INFO> Finished\nGood work.',
  '<INFO>Finished</INFO>',
  'All good <INFO> Finished',
  '**<INFO> Finished**',
])('approves on %j', (text) => {
  expect(isApproval(text)).toBe(true);
});
it.each([
  '<INFO> The loop is wrong.',
  '<INFO> Finished reading; two bugs.',
  '<INFO> Not finished',
  'I cannot say <INFO> Finished',
  '<think><INFO> Finished</think>No.',
  'Finished',
])('does not approve on %j', (text) => {
  expect(isApproval(text)).toBe(false);
});
it.each([
  ['Hm.\r\n<ASK> Which format?', 'Which format?'],
  ['**<ASK>** Why?', 'Why?'],
  ['I may <ASK> later', null],
  ['<ASK> Ok?\nmain.py\n```python\nx = 1\n```', null],
])('reads the question of %j', (text, question) => {
  expect(readQuestion(text)).toBe(question);
});

it.each([
  ['Add tests\n\nNot tested: the sound.\n- **Not tested:** printing', ['the sound.', 'printing']],
  ['All pass. Not tested:\n- the sound\n- printing\n\nDone.', ['the sound', 'printing']],
  ['Not tested: nothing.', []],
])('what could not be tested is read from %j', (text, untested) => {
  expect(readUntested(text)).toEqual(untested);
});

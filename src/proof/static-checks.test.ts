import { expect, test } from 'vitest';
import { imageChecks } from './static-checks.js';

test.each([
  ['load("ball.png")', 'pass'],
  ['load(HERE / "assets" / "ball.png")', 'pass'],
  ['load("./assets/ball.png")', 'pass'],
  ['load("all.png")', 'fail'],
  ['load("pictures/ball.png")', 'fail'],
  ['load("photo.jpg")', undefined],
  ['image.save("out.png")\nload("out.png")', undefined],
  ['# load("old.png")\nname = f"{kind}.png"', undefined],
])('%j: %s', (code, status) => {
  const [result] = imageChecks(new Map([['main.py', code]]), ['main.py', 'assets/ball.png'], 'Show my photo.jpg.');
  expect(result?.status).toBe(status);
});

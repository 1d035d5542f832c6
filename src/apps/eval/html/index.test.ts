import { type DefaultTreeAdapterMap, parse } from 'parse5';
import { expect, test } from 'vitest';
import { madeUpReport } from '../../../../test/support/eval-report.js';
import { barChart, intervalChart } from './charts.js';
import { renderHtml } from './index.js';

/** Every element's name with its attributes' names, in order. */
function shapeOf(node: DefaultTreeAdapterMap['node']): string[] {
  const own =
    'attrs' in node && node.tagName !== 'title'
      ? [[node.tagName, ...node.attrs.map(({ name }) => name)].join(' ')]
      : [];
  return [...own, ...('childNodes' in node ? node.childNodes.flatMap(shapeOf) : [])];
}

test('the report has each section, with n, intervals and its caveats', () => {
  const page = renderHtml(madeUpReport(['single', 'sop'], 10));
  const sections = [
    'Hidden checks',
    'Paired comparisons',
    'Verdicts',
    'Tokens and time',
    'Published metrics',
    'Communication',
  ];
  expect([...page.matchAll(/<h2>(.*?)</g)].map(([, title]) => title)).toEqual([...sections, 'Each task']);
  for (const words of [
    '3/10 · 30% (11–60)',
    'sop (re-implementation)',
    'some/encoder',
    'keyword rules',
    'Incomplete',
    'unknown',
  ]) {
    expect(page).toContain(words);
  }
  expect(page).not.toMatch(/<script|(?:src|href)="(?!data:)|url\(|@import/);
});

test('markup in any name stays text', () => {
  const text = `"'></title></text></svg><b id=x>&amp;`;
  const page = renderHtml(madeUpReport([`a${text}`, `b${text}`], 4, text));
  expect(shapeOf(parse(page))).toEqual(shapeOf(parse(renderHtml(madeUpReport(['a', 'b'], 4)))));
});

test.each([0, 1])('with %i tasks no figure is invented', (tasks) => {
  const page = renderHtml(madeUpReport(['a', 'b'], tasks));
  expect(page).not.toMatch(/NaN|undefined|null|Infinity/);
  expect(page).toContain(tasks === 0 ? 'Not run' : 'no pairs');
});

test('marks stand where their values are', () => {
  const row = { label: 'a', value: 0.5, low: 0.25, high: 1, note: '', series: 0 };
  const chart = intervalChart('', [row, { ...row, value: null, low: null }], { ticks: [0, 1], format: String });
  expect(chart.match(/cx="\d+"|M[\d.]+ 9v8m0 -4H\d+/g)).toEqual(['M332.5 9v8m0 -4H640', 'cx="435"']);
  const bars = barChart(
    '',
    ['n'],
    [
      { label: 'a', parts: [4] },
      { label: 'b', parts: [1] },
    ],
  );
  expect(bars.match(/ width="[\d.]+"/g)).toEqual([' width="408.5"', ' width="101"']);
});

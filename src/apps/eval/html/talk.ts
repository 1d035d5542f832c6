import { type Communication, rulesNote } from '../analysis/index.js';
import { type Counts, countIn } from '../analysis/tally.js';
import { type Bar, barChart } from './charts.js';
import { percent, whole } from './figures.js';
import { flowChart } from './flow-chart.js';
import { type Content, figure, folded, html, section, table } from './markup.js';

const roundsShown = 4;

export function communication(arms: { name: string; communication?: Communication | null }[]): Content {
  const heard = arms.flatMap(({ name, communication }) =>
    communication?.utterances ? [{ name, ...communication }] : [],
  );
  const [busiest] = heard.toSorted((a, b) => b.utterances - a.utterances);
  if (!busiest) return false;
  return section(
    'Communication',
    `An utterance is one reply of a model. ${rulesNote}`,
    table(
      ['Arm', 'Runs', 'Utterances', 'Natural language', 'Programming language'],
      heard.map(({ name, runs, utterances, languages }) => [
        name,
        runs,
        whole(utterances),
        percent(languages.natural / utterances),
        percent(languages.programming / utterances),
      ]),
    ),
    heard.map((arm) => folded(arm.name, [subtasks(arm), topics(arm), reviews(arm), errors(arm)], arm === busiest)),
  );
}

function bars(title: string, series: string[], rows: Bar[]): Content {
  return rows.length > 0 && [html`<h3>${title}</h3>`, figure(barChart(title, series, rows))];
}

const total = (values: number[]): number => values.reduce((a, b) => a + b, 0);
const largestFirst = (rows: Bar[]): Bar[] => rows.toSorted((a, b) => total(b.parts) - total(a.parts));
const single = (counts: Counts): Bar[] =>
  largestFirst(Object.entries(counts).map(([label, count]) => ({ label, parts: [count] })));

function subtasks(talk: Communication): Content {
  const rows = Object.entries(talk.subtasks).map(([label, { natural = 0, programming = 0 }]) => ({
    label,
    parts: [natural, programming],
    note: `${whole(natural)} · ${whole(programming)}`,
  }));
  return bars('Utterances by subtask', ['natural language', 'programming language'], rows);
}

function topics(talk: Communication): Content {
  return bars('Topics of the utterances in natural language', ['utterances'], single(talk.topics));
}

function reviews(talk: Communication): Content {
  const rounds = Object.entries(talk.reviews).map(([round, counts]) => ({ round: Number(round), counts }));
  const last = Math.max(0, ...rounds.map(({ round }) => round));
  const shown = Array.from({ length: Math.min(last, roundsShown) }, (_, index) => index + 1);
  const rows = [...new Set(rounds.flatMap(({ counts }) => Object.keys(counts)))].map((label) => {
    const inRound = (at: number): number =>
      total(
        rounds.filter(({ round }) => Math.min(round, roundsShown) === at).map(({ counts }) => countIn(counts, label)),
      );
    const parts = shown.map(inRound);
    return { label, parts, note: parts.map(whole).join(' · ') };
  });
  const series = shown.map((round) => `round ${round}${round === roundsShown && last > round ? ' and later' : ''}`);
  return bars('Review findings by category and round', series, largestFirst(rows));
}

function errors(talk: Communication): Content {
  const title = 'From one test round to the next';
  const flows = Object.entries(talk.flow).flatMap(([from, row]) =>
    Object.entries(row).map(([to, count]) => ({ from, to, count })),
  );
  const rows = flows.toSorted((a, b) => b.count - a.count).map(({ from, to, count }) => [from, to, count]);
  return [
    bars('Test rounds by their first error', ['rounds'], single(talk.errors)),
    flows.length > 0 && [
      html`<h3>${title}</h3>`,
      figure(flowChart(title, flows, ['one round', 'the next'])),
      folded('As a table', table(['One round', 'The next', 'Times'], rows, 2)),
    ],
  ];
}

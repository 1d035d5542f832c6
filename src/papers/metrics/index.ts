export { type ProjectScore, type ScoreTools, scoreProject } from './score.js';
export { type MetricsSummary, type Quality, summariseScores } from './summary.js';

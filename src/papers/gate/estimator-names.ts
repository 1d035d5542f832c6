import { type EstimatorName, estimatorNames } from '../../confidence/estimators.js';
import { SurefootError } from '../../core/error.js';
import { unknownName } from '../../core/schema.js';

/** Stored chains, settings and runs may name a variant for code or identifiers. Its plain form stands in. */
export function findEstimator(name: string): EstimatorName | undefined {
  return estimatorNames.find((known) => known === name.replace(/-(code|identifiers)$/, ''));
}

export const unknownEstimator = (name: string): string => unknownName('estimator', name, estimatorNames);

export function estimatorNamed(name: string): EstimatorName {
  const found = findEstimator(name);
  if (!found) throw new SurefootError('usage', unknownEstimator(name));
  return found;
}

import { extendChains } from '../registry.js';
import { agreeKind } from './agree.js';
import { challengeKind } from './challenge.js';
import { checkKind } from './check.js';
import { consultKind } from './consult.js';
import { critiqueKind } from './critique.js';
import { discussKind } from './discuss.js';
import { exploreKind } from './explore.js';
import { locateKind } from './locate.js';
import { repeatKind, sampleKind } from './loops.js';
import { reviewKind } from './review.js';
import { scaffoldKind } from './scaffold.js';
import { specKind } from './spec.js';
import { writeKind } from './write.js';

extendChains({
  steps: {
    spec: specKind,
    discuss: discussKind,
    write: writeKind,
    review: reviewKind,
    scaffold: scaffoldKind,
    check: checkKind,
    agree: agreeKind,
    challenge: challengeKind,
    consult: consultKind,
    repeat: repeatKind,
    sample: sampleKind,
    locate: locateKind,
    explore: exploreKind,
    critique: critiqueKind,
  },
});

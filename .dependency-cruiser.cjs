/** From the top down. A folder imports only from those after it. */
const order = [
  ...['apps', 'papers', 'run', 'chain', 'agent', 'proof', 'spec', 'confidence', 'toolchains'],
  ...['project', 'settings', 'models', 'sandbox', 'journal', 'core'],
];
const inAny = (folders) => `^src/(${folders.join('|')})/`;

const rules = [
  ...order.slice(1).map((folder, index) => ({
    name: `${folder}-imports-upward`,
    from: { path: inAny([folder]) },
    to: { path: [inAny(order.slice(0, index + 1)), '^src/index\\.ts$'] },
  })),
  { name: 'folder-has-no-place', from: { path: '^src/[^/]+/', pathNot: inAny(order) }, to: {} },
  { name: 'folder-has-no-place', from: {}, to: { path: '^src/[^/]+/', pathNot: inAny(order) } },
  { name: 'circle', from: {}, to: { circular: true } },
  // An import that is not followed would escape the rules above.
  { name: 'unresolved', from: {}, to: { couldNotResolve: true } },
];

module.exports = {
  forbidden: rules.map((rule) => ({ ...rule, severity: 'error' })),
  options: {
    // TypeScript 7 has no API for it to parse with. swc sees imports of types too.
    parser: 'swc',
    includeOnly: '^(src/|\\.)',
    exclude: '\\.test\\.ts$|node_modules',
  },
};

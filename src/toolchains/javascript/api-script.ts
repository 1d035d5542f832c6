/**
 * Loads modules in the box and says what they really hold: `node -e SCRIPT ANSWERS SYMBOL...`. A package's own type
 * declarations come along as text.
 */
export const apiScript = String.raw`
const fs = require('node:fs');
const { isBuiltin } = require('node:module');
const [answers, ...symbols] = process.argv.slice(1);
const isHolder = (value) => Object(value) === value;
const isClass = (value) => typeof value === 'function' && /^[A-Z]/.test(value.name) && isHolder(value.prototype);
const holders = (value) => (isClass(value) ? [value, value.prototype] : [Object(value)]);

function peek(holder, name) {
  try {
    return holder[name];
  } catch {
    return undefined;
  }
}

function describe(name, value) {
  if (typeof value !== 'function') {
    const isPlain = ['string', 'number', 'boolean'].includes(typeof value);
    return { name, signature: isPlain ? ' = ' + JSON.stringify(value).slice(0, 80) : '', doc: '' };
  }
  const source = Function.prototype.toString.call(value).slice(0, 300);
  const parameters = source.includes('[native code]') ? null : /^(?!class)[\w$ *]*(\([^()]*\))/.exec(source);
  return { name, signature: parameters ? parameters[1].replace(/\s+/g, ' ') : '', doc: '' };
}

function members(value) {
  const hidden = /^_|^(?:constructor|prototype|length|name|arguments|caller|default|module\.exports)$/;
  return holders(value).flatMap((holder) =>
    Object.getOwnPropertyNames(holder).filter((name) => !hidden.test(name)).map((name) => describe(name, peek(holder, name))),
  );
}

function declarations(name) {
  const manifest = JSON.parse(fs.readFileSync('node_modules/' + name + '/package.json', 'utf8'));
  const exported = /"types":"([^"*]+)"/.exec(JSON.stringify(manifest.exports?.['.'] ?? manifest.exports ?? ''));
  const own = [manifest.types, manifest.typings, exported?.[1], 'index.d.ts'].filter(Boolean).map((file) => name + '/' + file);
  const file = [...own, '@types/' + name + '/index.d.ts'].map((path) => 'node_modules/' + path).find((path) => /\.[cm]?ts$/.test(path) && fs.existsSync(path));
  return file ? fs.readFileSync(file, 'utf8').slice(0, 500000) : '';
}

async function answer(symbol) {
  const parts = symbol.split('.');
  // A package's name may hold dots, as socket.io does.
  const packageOf = (name) => name.split('/', name.startsWith('@') ? 2 : 1).join('/');
  const module = parts.map((_, at) => parts.slice(0, at + 1).join('.')).findLast((name) => isBuiltin(name) || fs.existsSync('node_modules/' + packageOf(name) + '/package.json'));
  if (!module) return null;
  const loaded = await import(module);
  const rest = parts.slice(module.split('.').length);
  const isNamed = rest.length > 0 ? rest[0] in loaded : Object.keys(loaded).length > 2 && !isHolder(loaded.default);
  let value = isNamed || !isHolder(loaded.default) ? loaded : loaded.default;
  let [path, missing] = [module, null];
  for (const part of rest) {
    const holder = holders(value).find((each) => part in each);
    if (!holder) missing = part;
    if (!holder) break;
    [path, value] = [path + '.' + part, peek(holder, part)];
    // What these hold depends on the process that asks, so nothing below them can be called missing.
    if (!isHolder(value) || /^process\.(?:env|argv|std)/.test(path)) break;
  }
  const hasMembers = missing || path === module || isClass(value);
  const types = isBuiltin(module) ? null : declarations(packageOf(module));
  return { module, types, found: describe(path, value), missing, members: hasMembers ? members(value) : [] };
}

(async () => {
  for (const symbol of symbols) {
    const result = await answer(symbol).catch(() => null);
    if (result) fs.appendFileSync(answers, JSON.stringify(result) + '\n');
  }
  process.exit(0);
})();
`;

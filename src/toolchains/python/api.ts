import { type Api, runApiScript } from '../api.js';
import { isStandard, ownFileNames } from './imports.js';

/** Describes library symbols by introspection, in the box: `python -c SCRIPT ANSWERS SYMBOL...`. */
const apiScript = String.raw`
import builtins, importlib, inspect, json, re, sys, warnings

warnings.simplefilter("ignore")
answers = open(sys.argv[1], "a", encoding="utf-8")
symbols, sys.argv = sys.argv[2:], ["python"]
acts_on_import = {"__main__", "antigravity", "idlelib", "this"}
plain = (bool, int, float, str, bytes)
absent = object()


def load(name):
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if (name + ".").startswith((error.name or "") + "."):
            return absent
        raise


def signature(value):
    if isinstance(value, plain):
        return " = " + repr(value)[:80]
    try:
        whole = inspect.signature(value)
    except (TypeError, ValueError):
        return ""
    parameters = [p.replace(annotation=p.empty) for p in whole.parameters.values() if p.name != "self"]
    text = str(whole.replace(parameters=parameters, return_annotation=whole.empty))
    return re.sub(r"<[^<>]*>", "...", text).replace(", /", "")


def describe(name, value, limit):
    # A value would only repeat the docstring of its built-in type.
    is_data = type(value).__module__ == "builtins" and isinstance(value, plain + (list, tuple, dict, set, type(None)))
    is_silent_class = inspect.isclass(value) and not value.__doc__
    doc = "" if is_data or is_silent_class else inspect.getdoc(value) or ""
    return {"name": name, "signature": signature(value), "doc": doc[:limit]}


def members(owner):
    listed = getattr(owner, "__all__", None)
    for name in listed or dir(owner):
        try:
            value = getattr(owner, name)
            foreign = not listed and inspect.ismodule(value) and not value.__name__.startswith(owner.__name__)
            if not name.startswith("_") and not foreign:
                yield describe(name, value, 400)
        except Exception:
            continue


def answer(symbol):
    path, *rest = symbol.split(".")
    value = load(path)
    if value is absent:
        value = getattr(builtins, path, absent)
    if value is absent:
        return None
    missing = None
    for part in rest:
        member = getattr(value, part, absent)
        if member is absent and inspect.ismodule(value):
            member = load(value.__name__ + "." + part)
        if member is absent:
            # The instances of such a class make up their members when asked.
            missing = None if inspect.isclass(value) and hasattr(value, "__getattr__") else part
            break
        path, value = path + "." + part, member
    has_members = missing or inspect.ismodule(value) or inspect.isclass(value)
    return {"found": describe(path, value, 4000), "missing": missing, "members": list(members(value)) if has_members else []}


for symbol in symbols:
    try:
        result = None if acts_on_import & set(symbol.split(".")) else answer(symbol)
    except (Exception, SystemExit):
        continue
    if result:
        answers.write(json.dumps(result) + "\n")
        answers.flush()
`;

// Patterns and not a parser, because the code may be a reply with prose around it, or may not parse.
const importLine = /^[ \t]*(?:from ([\w.]+) )?import (\([^()]{0,2000}\)|[^\n#;]+)/gm;

function bindings(code: string): Map<string, string> {
  const bound = new Map<string, string>();
  for (const [, from, list = ''] of code.matchAll(importLine)) {
    for (const item of list.replace(/#.*|[()]/g, '').split(',')) {
      const [, name, alias] = /^([\w.]+)(?:\s+as\s+(\w+))?$/.exec(item.trim()) ?? [];
      if (!name) continue;
      const symbol = from ? `${from}.${name}` : name;
      const [top = ''] = symbol.split('.');
      if (top === '' || top === '__future__' || ownFileNames.has(top)) continue;
      if (from || alias) bound.set(alias ?? name, symbol);
      else bound.set(top, top).set(name, name);
    }
  }
  return bound;
}

const accusations = [
  /(?:module|type object) '(?<owner>[\w.]+)' has no attribute '(?<member>\w+)'/g,
  /'(?<owner>\w+\.[\w.]+|str|bytes|int|float|list|tuple|dict|set)' object has no attribute '(?<member>\w+)'/g,
  /cannot import name '(?<member>\w+)' from '(?<owner>[\w.]+)'/g,
  /"(?<member>\w+)" is not a known attribute of module "(?<owner>[\w.]+)"/g,
];

function blamed(failure: string): string[] {
  return accusations
    .flatMap((pattern) => [...failure.matchAll(pattern)])
    .map(({ groups }) => `${groups?.owner}.${groups?.member}`)
    .filter((symbol) => !ownFileNames.has(symbol.split('.')[0] ?? ''));
}

export const pythonApi: Api = {
  bindings,
  blamed,
  isStandard,
  everyday: ['sys', 'os', 'typing'],
  read: (box, symbols) => runApiScript(box, ['python3', '-c', apiScript], symbols),
};

import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { hashBytes } from '../core/hash.js';
import { escaped } from './request.js';

const secretFiles = [
  /(?:^|\/)(?:\.env(?:[._-][^/]*)?|[^/]*\.env|\.envrc|\.dev\.vars)$/i,
  /(?:^|\/)(?:\.npmrc|\.pypirc|[._]netrc|\.pgpass|\.htpasswd|\.git-credentials|kubeconfig(?:\.ya?ml)?)$/i,
  /(?:^|\/)(?:\.(?:s3cfg|boto|my\.cnf|dockercfg|terraformrc|vault[-_]\w+|\w+_history)|id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*|deploy_key)$/i,
  /(?:^|\/)(?:token\.json|(?:tokens?|cookies|password)\.txt|local\.settings\.json|[^/]*-adminsdk-[^/]*\.json)$/i,
  /(?:^|\/)\.(?:ssh|aws|gnupg|kube|docker|secrets)\//i,
  /(?:^|\/)\.?(?:secrets?|credentials|passwords|client_secret[^/]*|service[-_]?account[^/.]*)$/i,
  /(?:^|[/._-])(?:secrets?|credentials|creds|passwords|access_?keys|api_?keys?|service[-_]?account)(?:[._-][\w.-]+)?\.(?:json|ya?ml|toml|ini|txt|xml|properties|[ct]sv|conf)$/i,
  /(?:^|\/)secrets\/(?:[^/.]+|.+\.(?:json|ya?ml|txt))$/i,
  /\.(?:pem|key|p12|pfx|jks|keystore|ppk|p8|ovpn|kdbx|tfvars|tfstate(?:\.backup)?)$/i,
];
const template = /\.(?:example|sample|template|dist|schema)(?:\.\w+)?$|^\.github\//i;
/** `.env.ts` and its like are programs that read secrets, not the secrets. */
const program = /\.(?:py|[cm]?[jt]sx?)$/;
/** Where a value needs no quotes. Text from no file, such as a log, counts too. */
const settings = /\.(?:ya?ml|toml|ini|cfg|conf|properties|\w*sh|md|txt|example|service)$|(?:^|\/)\.?[^./]*$/;

/** A file that exists to hold secrets. It is never stored, shown or put in the sandbox. */
export function isSecretFile(path: string): boolean {
  return !template.test(path) && !program.test(path) && secretFiles.some((pattern) => pattern.test(path));
}

/** Forms that secretlint's rules lack, or take only at an exact length. */
const moreForms = [
  /\b((?:AKIA|ASIA)[A-Z0-9]{16})\b/g,
  /\b((?:gh[pousr]_|glpat-|hf_|pypi-|AIza)(?=[\w-]{0,40}[A-Z])[\w-]{20,255}|(?:sk-|[sr]k_live_)(?=[\w-]{0,60}\d)[\w-]{20,255})/g,
  /\b(eyJ[\w-]{10,500}\.eyJ[\w-]{10,2000}\.[\w-]{10,1000})/g,
];
/** An address whose user name is a token. */
const urlToken = /(?<=:\/\/)(?=[a-z]*\d)[a-z\d]{20,128}(?=@)/gi;
const urlPassword = /(:\/\/[\w.%-]{0,64}:)([^\s@/'"<>{}$]{6,128})(?=@)/g;
/** What tests and manuals put in an address. Masking it would break those tests in a role's box. */
const placeholder = /^(?:my|your|test)?[-_]?(?:pass(?:w(?:or)?d)?|secret|example|x+|\*+)$/i;
const privateKey = /PRIVATE KEY(?: BLOCK)?-----(?:(?!-----)[\s\S]){0,20000}/g;
/** No rule set knows a password by its form, only by the name that it is given. */
const assigned =
  /((?:secret|passw(?:or)?d|passphrase|_pass|_pwd|token|(?:api|access|secret|private)[_-]?key|(?<=[A-Z]_)key)(?:_\w{1,12})?["']?[ \t]{0,8}(?::=|=>|[:=])[ \t]{0,8})(["']?)([^\s"'`<>(){}[\],;\\$%][^\s"'`<>(){}[\],;\\]{7,199})(?=\2(?:[\s,;)}]|$))/gi;

/** The same in any other syntax: a tag, an argument, a header, a typed constant, a name with its value below. */
const beside =
  /((?:secret|pass(?:w(?:or)?d)?|pwd|token|key|auth|bearer|basic|credentials?|(?<=\s)-u \w{1,40})(?:_\w{1,12})?(?:\W{1,24}(?:value|str|string)\b)?[^\w/+$]{1,24})((?<=["'`>])[^\s"'`<>\\]{8,200}(?=["'`<])|[\w+/-]{16,200}=*(?![\w+/(.-]))/gi;

/** A password of several words. Where it speaks of passwords, it is the label of a form. */
const phrase =
  /(pass(?:w(?:or)?d|phrase)["']?[ \t]{0,8}[:=][ \t]{0,8}(["']))((?=[^"'\n]{0,200} )[^"'\n<>{}$]{8,200})(?=\2)/gi;

function isSecretPhrase(lead: string, value: string, path: string): boolean {
  return !/pass/i.test(value) && (/^PASS|phrase/.test(lead) || settings.test(path) || isDistinct(value));
}

function isSecretBeside(lead: string, value: string): boolean {
  if (/^\w+[-_./]$|_(?:url|uri|file|path|name|type|id)\W*$/i.test(lead) || /:\/\/|\$\{|\{\{|^[.~]/.test(value))
    return false;
  const isRandom = value.length >= 16 && /\d[a-z]+\d/i.test(value);
  return isRandom || (/^(?:PASSW.*["']|passw\w+>)$/s.test(lead) && isDistinct(value));
}

/** Enough unlike a word or a name to be masked wherever it stands. */
const isDistinct = (value: string): boolean => value.length >= 8 && /\d/.test(value) && /[a-z]/i.test(value);

function isAssignedSecret(lead: string, quote: string, value: string, path: string): boolean {
  if (
    /_(?:url|uri|file|path|name|type|id|env|header)\W*$/i.test(lead) ||
    /^[./~]|:\/\/|^[A-Z\d]+(?:_[A-Z\d]+)+$/.test(value)
  )
    return false;
  if (!settings.test(path) && !path.endsWith('.json'))
    return quote !== '' && isDistinct(value) && (/pass/i.test(lead) || value.length >= 16);
  return isDistinct(value) || (/pass|secret/i.test(lead) && settings.test(path) && /^[^.]{12,}$/.test(value));
}

/** What secretlint's rules report. They are called directly, since its engine is asynchronous and times every file. */
const reported: string[] = [];
const context = {
  createTranslator:
    () =>
    (_message: string, data: Record<string, string> = {}) =>
      void reported.push(...Object.values(data)),
  report() {},
};
const scanners = rules
  .filter(({ meta }) => !meta.id.endsWith('filter-comments') && meta.supportedContentTypes.includes('text'))
  .map((rule) => rule.create(context as never, {}));

function secretsIn(text: string, path: string): string[] {
  for (const scanner of scanners) scanner.file?.({ content: text, filePath: path } as never);
  return [
    // Of an address only the password is masked, and of a key each line.
    ...reported.splice(0).filter((found) => !/PRIVATE KEY|:\/\/[^/]*@/.test(found)),
    ...(text.match(privateKey) ?? []).flatMap((block) => block.match(/[A-Za-z\d+/=]{40,}/g) ?? []),
    ...[...moreForms, urlToken].flatMap((form) => text.match(form) ?? []),
  ].filter(Boolean);
}

export const standIns = /<secret-[0-9a-f]{6}>/g;

/** Puts a stand-in for each credential. Lines keep their numbers. `found` collects what each stands for. */
export function maskSecrets(text: string, path = '', found = new Map<string, string>()): string {
  const mask = (secret: string): string => {
    const standIn = `<secret-${hashBytes(secret).slice(0, 6)}>`;
    found.set(standIn, secret);
    return standIn;
  };
  return secretsIn(text, path)
    .sort((a, b) => b.length - a.length)
    .reduce((masked, secret) => (masked.includes(secret) ? masked.replaceAll(secret, mask(secret)) : masked), text)
    .replace(urlPassword, (all, lead: string, secret: string) => (placeholder.test(secret) ? all : lead + mask(secret)))
    .replace(assigned, (all, lead: string, quote: string, value: string) =>
      isAssignedSecret(lead, quote, value, path) ? lead + quote + mask(value) : all,
    )
    .replace(phrase, (all, lead: string, _quote, value: string) =>
      isSecretPhrase(lead, value, path) ? lead + mask(value) : all,
    )
    .replace(beside, (all, lead: string, value: string) => (isSecretBeside(lead, value) ? lead + mask(value) : all));
}

/** Masks these secrets whatever stands around them, as after a move to another file. */
export function maskerOf(found: ReadonlyMap<string, string>): (text: string) => string {
  const known = [...found].filter(([, secret]) => isDistinct(secret) || secret.length >= 16);
  if (known.length === 0) return (text) => text;
  const names = new Map(known.map(([standIn, secret]) => [secret, standIn]));
  const literals = [...names.keys()].sort((a, b) => b.length - a.length).map(escaped);
  const pattern = new RegExp(String.raw`(?<![a-zA-Z\d])(?:${literals.join('|')})(?![a-zA-Z\d])`, 'g');
  return (text) => text.replace(pattern, (secret) => names.get(secret) ?? secret);
}

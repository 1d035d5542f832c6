import { hashBytes } from '../core/hash.js';

const secretFiles = [
  /(?:^|\/)(?:\.env(?:[._-][^/]*)?|[^/]*\.env|\.envrc|\.dev\.vars)$/i,
  /(?:^|\/)(?:\.npmrc|\.pypirc|[._]netrc|\.pgpass|\.htpasswd|\.git-credentials|kubeconfig|id_(?:rsa|dsa|ecdsa|ed25519))$/i,
  /(?:^|\/)\.(?:ssh|aws|gnupg|kube|docker|secrets)\//i,
  /(?:^|\/)\.?(?:secrets?|credentials|client_secret[^/]*|service[-_]?account[^/]*)(?:\.(?:json|ya?ml|toml|ini|txt|xml|properties))?$/i,
  /(?:^|\/)secrets\/[^/.]+(?:\.(?:json|ya?ml|txt))?$/i,
  /\.(?:pem|key|p12|pfx|jks|keystore|ppk|kdbx|tfvars|tfstate(?:\.backup)?)$/i,
];
const template = /\.(?:example|sample|template|dist)$/i;
/** `.env.ts` and its like are programs that read secrets, not the secrets. */
const program = /\.(?:py|[cm]?[jt]sx?)$/;

/** A file that exists to hold secrets. It is never stored, shown or put in the sandbox. */
export function isSecretFile(path: string): boolean {
  return !template.test(path) && !program.test(path) && secretFiles.some((pattern) => pattern.test(path));
}

/** Credentials that sit in an ordinary file. Each pattern matches the secret alone. */
const credentials = new RegExp(
  [
    /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
    /\b(?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|pypi-|AIza)(?=[\w-]{0,40}[A-Z])[\w-]{20,255}/,
    /\b(?:sk-|[sr]k_live_|xox[abprs]-)(?=[\w-]{0,60}\d)[\w-]{20,255}/,
    /\beyJ[\w-]{10,500}\.eyJ[\w-]{10,2000}\.[\w-]{10,1000}/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);
const urlPassword = /(:\/\/[\w.%-]{1,64}:)([^\s@/'"<>{}$]{6,128})(?=@)/g;
const assigned =
  /((?:secret|password|passwd|token|api_?key|access_?key)\w{0,20}["']? {0,3}[:=] {0,3}["'])((?=[\w+/=-]{0,200}\d)[\w+/=-]{20,200})(?=["'])/gi;
const privateKey = /PRIVATE KEY(?: BLOCK)?-----(?:(?!-----)[\s\S]){0,20000}/g;

const standIn = (secret: string): string => `<secret-${hashBytes(secret).slice(0, 6)}>`;

/** Puts a stand-in for each credential. Lines keep their numbers. */
export function maskSecrets(text: string, onSecret?: (standIn: string, secret: string) => void): string {
  const mask = (secret: string): string => {
    onSecret?.(standIn(secret), secret);
    return standIn(secret);
  };
  const maskSecond = (_all: string, lead: string, secret: string): string => lead + mask(secret);
  return text
    .replace(privateKey, (block) => block.replace(/[A-Za-z\d+/=]{40,}/g, mask))
    .replace(credentials, mask)
    .replace(urlPassword, maskSecond)
    .replace(assigned, maskSecond);
}

interface Vault {
  /** Masks what the rules find, and remembers it. */
  mask(text: string, path: string): string;
  /** Masks each secret that was met before, whatever now stands around it. */
  maskKnown(text: string): string;
  unmask(text: string): string;
}

export const standIns = /<secret-[0-9a-f]{6}>/g;

/** The secrets of one project, so that a stand-in is restored in whichever file it is written to. */
export function openVault(): Vault {
  const secrets = new Map<string, string>();
  return {
    mask: (text) => maskSecrets(text, (name, secret) => secrets.set(name, secret)),
    maskKnown: (text) => [...secrets].reduce((masked, [name, secret]) => masked.replaceAll(secret, name), text),
    unmask: (text) => text.replace(standIns, (name) => secrets.get(name) ?? name),
  };
}

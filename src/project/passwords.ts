// A password has no form by which a rule set could know it. It is known by where it stands: in an address, or after its name.

/** Where a value needs no quotes. Text from no file, such as a log, counts too. */
const settings = /\.(?:ya?ml|toml|ini|cfg|conf|properties|\w*sh|md|txt|example|service)$|(?:^|\/)\.?[^./]*$/;

/** An address whose user name is a token. */
const urlToken = /(?<=:\/\/)(?=[a-z]*\d)[a-z\d]{20,128}(?=@)/gi;
const urlPassword = /(:\/\/[\w.%-]{0,64}:)([^\s@/'"<>{}$]{6,128})(?=@)/g;
/** What tests and manuals put in an address. Masking it would break those tests in a role's box. */
const placeholder = /^(?:my|your|test)?[-_]?(?:pass(?:w(?:or)?d)?|secret|example|x+|\*+)$/i;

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
export const isDistinct = (value: string): boolean => value.length >= 8 && /\d/.test(value) && /[a-z]/i.test(value);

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

export function maskPasswords(text: string, path: string, mask: (secret: string) => string): string {
  return text
    .replace(urlToken, mask)
    .replace(urlPassword, (all, lead: string, secret: string) => (placeholder.test(secret) ? all : lead + mask(secret)))
    .replace(assigned, (all, lead: string, quote: string, value: string) =>
      isAssignedSecret(lead, quote, value, path) ? lead + quote + mask(value) : all,
    )
    .replace(phrase, (all, lead: string, _quote, value: string) =>
      isSecretPhrase(lead, value, path) ? lead + mask(value) : all,
    )
    .replace(beside, (all, lead: string, value: string) => (isSecretBeside(lead, value) ? lead + mask(value) : all));
}

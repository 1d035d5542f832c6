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

/** A file that exists to hold secrets. It is never stored, shown or put in the sandbox. */
export function isSecretFile(path: string): boolean {
  return !template.test(path) && !program.test(path) && secretFiles.some((pattern) => pattern.test(path));
}

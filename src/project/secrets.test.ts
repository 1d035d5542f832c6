import { expect, test } from 'vitest';
import { isSecretFile } from './secret-files.js';
import { maskSecrets } from './secrets.js';

const secret = 'Zq8r41mVx0LpT7wYc2Nd';

test.each([
  ['pod.yaml', '- name: DB_PASSWORD\n  value: %'],
  ['app.yaml', 'stripeKey: >\n  %'],
  ['pom.xml', '<password>%</password>'],
  ['web.config', '<add key="ApiKey" value="%"/>'],
  ['Dockerfile', 'ENV API_TOKEN %'],
  ['Makefile', 'API_TOKEN ?= %'],
  ['a.sh', 'curl -H "Authorization: Bearer %"'],
  ['a.sh', 'curl -u bob:% host'],
  ['a.sh', 'DSN=https://%@example.com/1'],
  ['a.php', "define('DB_PASSWORD', '%');"],
  ['a.py', 'API_KEY: str = "%"'],
  ['a.py', 'os.getenv("API_KEY", "%")'],
  ['a.js', 'fetch("/x?api_key=%&a=1")'],
  ['a.sql', "CREATE USER a WITH PASSWORD '%';"],
])('a secret is masked in %s as %j, once', (path, form) => {
  const masked = maskSecrets(form.replace('%', secret), path);
  expect(masked.replace(/<secret-\w{6}>/, '%')).toBe(form);
  expect(maskSecrets(masked, path)).toBe(masked);
});

test.each([
  ['app.yaml', 'password: "%"'],
  ['a.py', "DB_PASSWORD = '%'"],
  ['a.js', 'open({ passphrase: "%" })'],
])('a password of several words is masked in %s as %j', (path, form) => {
  expect(maskSecrets(form.replace('%', 'tall green otter'), path).replace(/<secret-\w{6}>/, '%')).toBe(form);
});

test.each([
  'PASSWORD = "Enter your password"',
  'errors = {"password": "Must be longer"}',
  'url = "http://userid:password@example.com:8080"',
  'token = base64.b64encode(sha256(x))',
  'fields = ["password", "address1"]',
  'key = "utf8DecoderForInput"',
  'commit = "3105541e0b6e67b7fff0e57a4abd2d725dc385b0"  # by the author, for the secret page',
  'user = "123e4567-e89b-42d3-a456-426614174000"  # auth',
])('code such as %s stays as it is', (code) => expect(maskSecrets(code, 'a.py')).toBe(code));

test.each([
  `AKIA${'Q7ZP'.repeat(4)}`,
  `AIza${'Sy4bK'.repeat(7)}`,
  `sk_live_${'4eC39Hq'.repeat(4)}`,
  `sk-${'aB3dE6gH'.repeat(6)}`,
  `ghp_${'Ab1'.repeat(12)}`,
  `eyJ${'hbGc1'.repeat(3)}.eyJ${'zdW1i'.repeat(3)}.${'Sf1Kx'.repeat(4)}`,
])('the token %s is masked by its form alone', (token) => {
  expect(maskSecrets(`connect("${token}")`, 'a.py')).toMatch(/^connect\("<secret-\w{6}>"\)$/);
});

test('files for secrets are told from others by their names', () => {
  const held = ['token.json', 'api_keys.txt', '.s3cfg', 'id_rsa_work', 'AuthKey.p8', 'secrets/prod/db.yaml'];
  const others = ['tokens.json', 'secrets/store.go', 'api_keys.py', '.env.example'];
  expect([...held, ...others].filter(isSecretFile)).toEqual(held);
});

import type { AwsClient } from 'aws4fetch';
import pRetry from 'p-retry';
import { SurefootError } from '../core/error.js';
import type { Hash } from '../core/hash.js';
import { provided } from '../core/on-demand.js';
import { parseSecretUrl } from './secret-url.js';

/** S3-compatible storage for the content of blobs. */
export interface Bucket {
  put(hash: Hash, content: Uint8Array): Promise<void>;
  get(hash: Hash): Promise<Uint8Array | null>;
  remove(hash: Hash): Promise<void>;
}

const EXAMPLE = 'https://KEY:SECRET@HOST/BUCKET';
const PROBE = 'probe';
const OUTAGE_MS = 60_000;
/** Addresses that have answered this process, and so are not wrong but away. */
const reached = new Set<string>();

export async function openBucket(address: string, env: NodeJS.ProcessEnv): Promise<Bucket> {
  const url = parseSecretUrl('SUREFOOT_BLOB_URL', address, ['http', 'https'], EXAMPLE);
  const { AwsClient } = provided<typeof import('aws4fetch')>('aws4fetch');
  const client = new AwsClient({
    ...credentials(url, env),
    service: 's3',
    region: url.searchParams.get('region') ?? env.AWS_REGION,
  });
  const base = url.origin + url.pathname.replace(/\/$/, '');

  /** Null for an object that is not there. To a key that may not list the bucket, S3 says so by denying access. */
  async function send(method: string, name: string, body?: Uint8Array): Promise<Uint8Array | null> {
    const request = await client.sign(`${base}/${name}`, {
      method,
      body: body && Buffer.from(body),
      redirect: 'manual',
    });
    const { status, bytes } = await fetch(request, { signal: AbortSignal.timeout(OUTAGE_MS) })
      .then(async (response) => ({ status: response.status, bytes: new Uint8Array(await response.arrayBuffer()) }))
      .catch(() => Promise.reject(unreachable('no answer')));
    if (status < 300) return bytes;
    if (status >= 500 || status === 429) throw unreachable(`HTTP ${status}`);
    const code = /<Code>(\w+)</.exec(Buffer.from(bytes).toString())?.[1];
    if (method === 'GET' && code === 'AccessDenied' && name !== PROBE) return null;
    if (status === 404 && method !== 'PUT' && code !== 'NoSuchBucket') return null;
    throw new SurefootError('setup', `The storage at SUREFOOT_BLOB_URL refused a request (${code ?? status}).`, {
      hint:
        code === 'AccessDenied'
          ? 'Allow the key s3:GetObject, s3:PutObject and s3:DeleteObject on the bucket.'
          : 'Check the key, the secret and the region, and that the bucket exists.',
    });
  }
  const patiently: typeof send = (...args) =>
    pRetry(() => send(...args), {
      retries: Number.POSITIVE_INFINITY,
      minTimeout: 200,
      maxTimeout: 2_000,
      maxRetryTime: OUTAGE_MS,
      shouldRetry: ({ error }) => (error as SurefootError).kind === 'transient',
    });

  // A wrong address or key is reported at once.
  if (!reached.has(url.href)) {
    await send('GET', PROBE).catch(async (error: SurefootError) => {
      if (!error.message.includes('AccessDenied')) throw error;
      // Only an object that is there shows whether the key may read.
      await send('PUT', PROBE, Buffer.from(PROBE));
      await send('GET', PROBE);
    });
  }
  reached.add(url.href);
  return {
    put: async (hash, content) => void (await patiently('PUT', hash, content)),
    get: (hash) => patiently('GET', hash),
    remove: async (hash) => void (await patiently('DELETE', hash)),
  };
}

function credentials(url: URL, env: NodeJS.ProcessEnv): ConstructorParameters<typeof AwsClient>[0] {
  if (url.username) {
    return { accessKeyId: decodeURIComponent(url.username), secretAccessKey: decodeURIComponent(url.password) };
  }
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  if (accessKeyId && secretAccessKey) return { accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN };
  throw new SurefootError('usage', 'SUREFOOT_BLOB_URL comes without a key.', {
    hint: `Write it as ${EXAMPLE}, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.`,
  });
}

function unreachable(how: string): SurefootError {
  return new SurefootError('transient', `The storage at SUREFOOT_BLOB_URL cannot be reached (${how}).`, {
    hint: 'Check that it is running, and the host and port in the variable.',
  });
}

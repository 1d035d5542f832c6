import { stringify } from 'yaml';
import { z } from 'zod';
import { version } from '../../core/version.js';
import type { Route } from './route.js';
import { cause } from './schemas.js';

type JsonSchema = z.core.JSONSchema.JSONSchema;

/** The text of docs/openapi.yaml. */
export function openApi(routes: Route[]): string {
  const schemas: Record<string, unknown> = {};
  const schemaOf = (type: z.ZodType): JsonSchema => {
    const json = JSON.stringify(z.toJSONSchema(type, { io: 'input' }), (key, value) =>
      key === '$schema' || value === Number.MAX_SAFE_INTEGER ? undefined : value,
    );
    const { $defs, ...schema } = JSON.parse(json.replaceAll('#/$defs/', '#/components/schemas/'));
    Object.assign(schemas, $defs);
    return schema;
  };
  const json = (type: z.ZodType): object => ({ 'application/json': { schema: schemaOf(type) } });
  const parameters = (place: string, type?: z.ZodType): object[] =>
    Object.entries((type && schemaOf(type).properties) ?? {}).map(([name, schema]) => ({ name, in: place, schema }));

  const paths: Record<string, Record<string, object>> = {};
  for (const { name, method, path, summary, description, query, headers, body, answer, status = 200 } of routes) {
    const names = path.match(/(?<=:)\w+/g) ?? [];
    const taken = [
      ...names.map((name) => ({ name, in: 'path', required: true, schema: { type: 'string' } })),
      ...parameters('query', query),
      ...parameters('header', headers),
    ];
    const content = typeof answer === 'string' ? { [answer]: {} } : json(answer);
    const template = path.replace(/:(\w+)/g, '{$1}');
    paths[template] ??= {};
    paths[template][method] = {
      operationId: name,
      summary,
      description,
      parameters: taken.length > 0 ? taken : undefined,
      requestBody: body && { required: !body.safeParse({}).success, content: json(body) },
      responses: { [status]: { description: 'Done.', content }, '4XX': { $ref: '#/components/responses/Problem' } },
    };
  }
  const Problem = {
    description: '400 bad input, 401 token, 403 Host or Origin, 404 not found, 409 wrong state, 413 too large.',
    content: json(z.object({ error: cause })),
  };
  const description =
    'The HTTP API of `surefoot studio`. `surefoot studio --json` prints its origin and token. Any request is answered ' +
    "with 403 if its Host is not the loopback or its Origin is not the studio's own, and with 401 without the token. " +
    "A run's `id` may be cut to any unique start.";
  const port = { default: '7000', description: 'The one given with --port, or else any free one.' };
  const document = {
    openapi: '3.1.0',
    info: { title: 'Surefoot studio', version, description, license: { name: 'Apache-2.0', identifier: 'Apache-2.0' } },
    servers: [{ url: 'http://127.0.0.1:{port}/api', variables: { port } }],
    security: [{ token: [] }],
    paths,
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } }, responses: { Problem }, schemas },
  };
  return `# Written by "npm run openapi" from src/apps/studio/api.ts.\n${stringify(document, { lineWidth: 120 })}`;
}

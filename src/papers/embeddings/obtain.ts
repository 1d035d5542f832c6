import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { SurefootError } from '../../core/error.js';
import type { FetchOptions } from '../../models/local/download.js';
import { download, withLock } from '../../models/local/download.js';
import { listHubFiles } from '../../models/local/hub.js';

interface EncoderFiles {
  dir: string;
  /** The path of the ONNX file. */
  graph: string;
}

const tokenizerFiles = ['tokenizer.json', 'tokenizer_config.json'];
const usualGraphs = ['onnx/model.onnx', 'model.onnx', 'onnx/model_quantized.onnx', 'model_quantized.onnx'];
const forms =
  'Give a folder or a hub name (owner/repo) that holds tokenizer.json and model.onnx. Add :path/to/file.onnx for another file.';

/** Finds an encoder in a folder, or downloads it once. */
export async function obtainEncoder(name: string, modelsDir: string, options: FetchOptions): Promise<EncoderFiles> {
  const [, place = name, variant] = /^(.+):([^:]+\.onnx)$/.exec(name) ?? [];
  const graphs = variant ? [variant] : usualGraphs;
  const lacking = new SurefootError(
    'usage',
    `${place} is not an ONNX encoder: it needs tokenizer.json and ${graphs[0]}.`,
    {
      hint: forms,
    },
  );
  const onDisk = (dir: string): EncoderFiles | undefined => {
    const graph = graphs.map((path) => join(dir, path)).find(existsSync);
    return graph && existsSync(join(dir, 'tokenizer.json')) ? { dir, graph } : undefined;
  };

  if (statSync(place, { throwIfNoEntry: false })?.isDirectory()) {
    const found = onDisk(resolve(place));
    if (!found) throw lacking;
    return found;
  }
  if (!/^\w[\w.-]*\/\w[\w.-]*$/.test(place)) {
    throw new SurefootError('usage', `"${name}" is neither a folder nor a model on the hub.`, { hint: forms });
  }
  const dir = join(modelsDir, 'embeddings', place);
  const found = onDisk(dir);
  if (found) return found;

  const files = await listHubFiles(place, options.signal);
  const graph = graphs.flatMap((wanted) => files.filter(({ path }) => path === wanted))[0];
  if (!graph || !files.some(({ path }) => path === 'tokenizer.json')) throw lacking;
  // The graph comes last, so a folder that has it is whole.
  const wanted = [...files.filter(({ path }) => tokenizerFiles.includes(path)), graph];
  await withLock(dir, options, async (signal) => {
    for (const file of wanted) await download(place, file, dir, { ...options, signal });
  });
  return { dir, graph: join(dir, graph.path) };
}

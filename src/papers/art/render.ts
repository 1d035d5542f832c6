import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { messageOf } from '../../core/error.js';

export interface Size {
  width: number;
  height: number;
}

const longestSvg = 100_000;
/** The renderer can fetch nothing, so a drawing that points outside itself would come out with holes. */
const outside =
  /<(?:image|script|foreignObject)\b|<!(?:DOCTYPE|ENTITY)|@import|href\s*=\s*["'](?!#)|url\(\s*(?!["']?\s*#)/i;

let renderer: Promise<typeof import('@resvg/resvg-wasm')> | undefined;

async function load(): Promise<typeof import('@resvg/resvg-wasm')> {
  const module = await import('@resvg/resvg-wasm');
  await module.initWasm(readFile(createRequire(import.meta.url).resolve('@resvg/resvg-wasm/index_bg.wasm')));
  return module;
}

/** A model's drawing as a PNG of exactly this size, or a sentence on why it cannot be used. */
export async function renderSvg(svg: string, size: Size): Promise<{ png: Uint8Array } | { problem: string }> {
  if (svg.length > longestSvg) return { problem: 'The SVG is too long. Draw it more simply.' };
  if (outside.test(svg))
    return { problem: 'The SVG may not hold scripts or images, or refer to anything outside itself.' };
  if (/<text\b/.test(svg)) return { problem: 'No fonts are available. Draw with shapes and paths only.' };
  try {
    renderer ??= load();
    new (await renderer).Resvg(svg).free();
    const { png, blank } = await fitted('image/svg+xml', Buffer.from(svg), size);
    return blank ? { problem: 'The SVG draws nothing.' } : { png };
  } catch (error) {
    return { problem: `The SVG does not parse: ${messageOf(error)}` };
  }
}

export async function resizePng(png: Uint8Array, size: Size): Promise<Uint8Array | null> {
  const scaled = await fitted('image/png', png, size);
  return scaled.blank ? null : scaled.png;
}

async function fitted(type: string, bytes: Uint8Array, size: Size): Promise<{ png: Uint8Array; blank: boolean }> {
  renderer ??= load();
  const frame = `width="${size.width}" height="${size.height}"`;
  const data = `data:${type};base64,${Buffer.from(bytes).toString('base64')}`;
  const drawing = new (await renderer).Resvg(
    `<svg xmlns="http://www.w3.org/2000/svg" ${frame}><image ${frame} href="${data}"/></svg>`,
  );
  const image = drawing.render();
  try {
    return { png: image.asPng(), blank: image.pixels.every((byte) => byte === 0) };
  } finally {
    image.free();
    drawing.free();
  }
}

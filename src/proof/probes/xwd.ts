import { PNG } from 'pngjs';

/** Turns Xvfb's screen file (XWD, 32 bits a pixel) into a PNG of one area. `blank` means that it has a single colour. */
export function screenToPng(
  screen: Uint8Array,
  area: { x: number; y: number; width: number; height: number },
): { png: Buffer; blank: boolean } {
  const file = Buffer.from(screen.buffer, screen.byteOffset, screen.byteLength);
  const field = (index: number): number => file.readUInt32BE(index * 4);
  const [screenWidth, screenHeight, rowBytes] = [field(4), field(5), field(12)];
  const pixelsAt = field(0) + field(19) * 12;
  const bigEndian = field(7) === 1;
  const clamp = (value: number, low: number, high: number): number => Math.max(low, Math.min(value, high));
  const [left, top] = [clamp(area.x, 0, screenWidth - 1), clamp(area.y, 0, screenHeight - 1)];
  const image = new PNG({
    width: clamp(area.width, 1, screenWidth - left),
    height: clamp(area.height, 1, screenHeight - top),
  });
  let blank = true;
  for (let y = 0; y < image.height; y++) {
    for (let x = 0; x < image.width; x++) {
      const at = pixelsAt + (top + y) * rowBytes + (left + x) * 4;
      const rgba = (((bigEndian ? file.readUInt32BE(at) : file.readUInt32LE(at)) << 8) | 0xff) >>> 0;
      image.data.writeUInt32BE(rgba, (y * image.width + x) * 4);
      blank &&= rgba === image.data.readUInt32BE(0);
    }
  }
  return { png: PNG.sync.write(image), blank };
}

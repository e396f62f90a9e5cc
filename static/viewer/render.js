// Drawing at screen resolution, in two steps: `sample` when the view moves, and only the much
// cheaper `shade` when the window does.

// Beyond the 16 bits of real values. A cover's kind is added to OUTSIDE: 1 padding, 2 shutter.
const OUTSIDE = 65536;
const PADDING = OUTSIDE + 1;
const SHUTTER = OUTSIDE + 2;

/** The image's value under each screen pixel. `toImage` maps screen pixels to image pixels. */
export function sample(image, toImage, width, height, values) {
  const shrink = Math.min(Math.hypot(toImage.a, toImage.b), Math.hypot(toImage.c, toImage.d));
  const level = Math.max(0, Math.min(image.levels.length - 1, Math.floor(Math.log2(shrink))));
  const { width: columns, height: rows, pixels } = image.levels[level];
  const { a, b, c, d, e, f } = new DOMMatrix().scale(0.5 ** level).multiply(toImage);
  for (let row = 0, index = 0; row < height; row++) {
    let x = a * 0.5 + c * (row + 0.5) + e - 0.5;
    let y = b * 0.5 + d * (row + 0.5) + f - 0.5;
    for (let column = 0; column < width; column++, index++, x += a, y += b) {
      if (x < -0.5 || y < -0.5 || x >= columns - 0.5 || y >= rows - 0.5) {
        values[index] = OUTSIDE;
        continue;
      }
      const left = x | 0;
      const top = y | 0;
      const across = x > 0 ? x - left : 0;
      const down = y > 0 ? y - top : 0;
      const at = top * columns + left;
      const right = left + 1 < columns ? 1 : 0;
      const below = top + 1 < rows ? at + columns : at;
      const upper = pixels[at] + (pixels[at + right] - pixels[at]) * across;
      const lower = pixels[below] + (pixels[below + right] - pixels[below]) * across;
      values[index] = upper + (lower - upper) * down + 0.5;
    }
  }
  if (image.cover) sampleCover(image, toImage, width, height, values);
}

function sampleCover(image, { a, b, c, d, e, f }, width, height, values) {
  for (let row = 0, index = 0; row < height; row++) {
    let x = a * 0.5 + c * (row + 0.5) + e;
    let y = b * 0.5 + d * (row + 0.5) + f;
    for (let column = 0; column < width; column++, index++, x += a, y += b) {
      if (values[index] === OUTSIDE) continue;
      const kind = image.cover[(y | 0) * image.width + (x | 0)];
      if (kind) values[index] = OUTSIDE + kind;
    }
  }
}

const greys = new Uint32Array(SHUTTER + 1);
const opaqueGrey = (brightness) => 0xff000000 | (Math.round(255 * brightness) * 0x010101);

/** The window, then the file's curve, then one inversion. */
export function shade(image, { low, high, inverted }, values, screen) {
  const { curve, max } = image;
  for (let value = 0; value <= max; value++) {
    let brightness = Math.max(0, Math.min(1, (value - low) / Math.max(high - low, 1e-6)));
    if (curve.length) brightness = curve[Math.round(brightness * (curve.length - 1))];
    greys[value] = opaqueGrey(inverted ? 1 - brightness : brightness);
  }
  greys[OUTSIDE] = opaqueGrey(0);
  greys[PADDING] = opaqueGrey(0);
  greys[SHUTTER] = opaqueGrey(image.shutter ?? 0);
  const out = new Uint32Array(screen.data.buffer);
  for (let index = 0; index < out.length; index++) out[index] = greys[values[index]];
}

/** A heat map of numbers from 0 to 1, as a small translucent picture. */
export function heatPicture(rows) {
  const picture = new OffscreenCanvas(rows[0].length, rows.length);
  const colours = rows.flat().flatMap((heat) => [255, 200 - 170 * heat, 0, 130 * heat]);
  picture
    .getContext("2d")
    .putImageData(new ImageData(new Uint8ClampedArray(colours), picture.width), 0, 0);
  return picture;
}

// A worker, so that unpacking the next case never stalls window/level on this one.
// The format is described in corpus/formats/pixel_stream.py.

function unpack(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
  const { width, height } = header;
  const low = new Uint8Array(buffer, 4 + length, width * height);
  const high = new Uint8Array(buffer, 4 + length + width * height, width * height);
  const pixels = new Uint16Array(width * height);
  for (let row = 0, index = 0; row < height; row++) {
    for (let column = 0, value = 0; column < width; column++, index++) {
      const zigzag = low[index] | (high[index] << 8);
      value = (value + ((zigzag >>> 1) ^ -(zigzag & 1))) & 0xffff;
      pixels[index] = value;
    }
  }
  const coverStart = 4 + length + 2 * width * height;
  const cover = header.shutter === null ? null : new Uint8Array(buffer.slice(coverStart));
  return { ...header, cover, levels: pyramid({ width, height, pixels }) };
}

/** The image at full size, then halved again and again, so that shrinking never skips pixels. */
function pyramid(full) {
  const levels = [full];
  for (let from = full; Math.min(from.width, from.height) > 400; from = levels.at(-1)) {
    const width = from.width >> 1;
    const height = from.height >> 1;
    const source = from.pixels;
    const pixels = new Uint16Array(width * height);
    for (let row = 0, index = 0; row < height; row++) {
      for (let column = 0, at = 2 * row * from.width; column < width; column++, at += 2) {
        const upper = source[at] + source[at + 1];
        const lower = source[at + from.width] + source[at + from.width + 1];
        pixels[index++] = (upper + lower + 2) >> 2;
      }
    }
    levels.push({ width, height, pixels });
  }
  return levels;
}

addEventListener("message", async ({ data: { url, headers, port } }) => {
  try {
    const response = await fetch(url, { headers });
    if (response.redirected) throw new Error("you are signed out; sign in again in another tab");
    if (response.status === 409) throw new Error("someone else is signed in on this browser");
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const image = response.status === 204 ? null : unpack(await response.arrayBuffer());
    port.postMessage({ image }, image?.levels.map(({ pixels }) => pixels.buffer) ?? []);
  } catch (error) {
    port.postMessage({ error: error.message });
  }
});

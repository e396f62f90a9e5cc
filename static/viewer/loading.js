import { USER_HEADER } from "../requests.js";

const unpacker = new Worker(new URL("./pixels.js", import.meta.url));

/** The full-depth image at `url`, or null if the exam has none. */
export function loadImage(url) {
  const { port1, port2 } = new MessageChannel();
  unpacker.postMessage({ url: new URL(url, location).href, headers: USER_HEADER, port: port2 }, [
    port2,
  ]);
  return new Promise((resolve, reject) => {
    port1.onmessage = ({ data }) => {
      port1.close();
      if (data.error) reject(new Error(data.error));
      else resolve(data.image);
    };
  });
}

/** A small stand-in while that loads, or null. */
export function loadPreview(url) {
  return fetch(url, { headers: USER_HEADER })
    .then((response) => response.blob())
    .then((blob) => createImageBitmap(blob))
    .catch(() => null);
}

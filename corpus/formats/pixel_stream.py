"""What the browser's viewer gets: a small preview, then every pixel at full depth.

The stream is a 4-byte little-endian length, a JSON header of that length, then the pixels:
differences along each row, zigzagged, as a plane of low bytes and a plane of high bytes. That
gzips to less than half. An image with padding or a shutter has a third plane, which says for each
pixel what covers it. static/viewer/pixels.js reads the stream.
"""

import gzip
import io
import json

import numpy as np

from corpus.formats.radiographs import Radiograph

STREAM_VERSION = 2
PREVIEW_SIDE = 640


def encode_pixels(radiograph: Radiograph) -> bytes:
    pixels = radiograph.pixels
    display = radiograph.display
    cover = radiograph.cover
    header = {
        "height": pixels.shape[0],
        "width": pixels.shape[1],
        "max": int(pixels.max()),
        "spacing": radiograph.spacing,
        "aspect": radiograph.aspect,
        "low": display.low,
        "high": display.high,
        "curve": display.curve,
        "inverted": display.inverted,
        "shutter": cover.shutter_brightness if cover else None,
    }
    steps = np.diff(pixels, axis=1, prepend=np.uint16(0)).view(np.int16)
    zigzag = ((steps << 1) ^ (steps >> 15)).view(np.uint16)
    planes = np.stack([zigzag & 255, zigzag >> 8]).astype(np.uint8)
    head = json.dumps(header).encode()
    stream = len(head).to_bytes(4, "little") + head + planes.tobytes()
    if cover:
        stream += cover.kinds.tobytes()
    return gzip.compress(stream, compresslevel=1, mtime=0)


def encode_preview(radiograph: Radiograph) -> bytes:
    picture = radiograph.picture()
    width, height = picture.width, picture.height * radiograph.aspect
    scale = min(1, PREVIEW_SIDE / max(width, height))
    jpeg = io.BytesIO()
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    picture.resize(size, reducing_gap=2).save(jpeg, "JPEG", quality=85)
    return jpeg.getvalue()

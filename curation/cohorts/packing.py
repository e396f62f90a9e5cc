"""A set of exam ids as a short text: a bit for each id, compressed. Two million take 350 kB."""

import base64
import zlib

import numpy as np

from corpus.links import Ids


def pack_ids(ids: Ids) -> str:
    bits = np.zeros(ids.max(initial=0) + 1, bool)
    bits[ids] = True
    return base64.b64encode(zlib.compress(np.packbits(bits).tobytes())).decode()


def unpack_ids(text: str) -> Ids:
    """Ascending."""
    packed = zlib.decompress(base64.b64decode(text)) if text else b""
    return np.flatnonzero(np.unpackbits(np.frombuffer(packed, np.uint8)).view(bool))

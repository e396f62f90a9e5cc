import io
from typing import IO, Any

from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser

MAX_JSON_BYTES = 2**20


class LimitedJson(JSONParser):
    def parse(self, stream: IO[bytes], *args: Any, **kwargs: Any) -> Any:
        body = stream.read(MAX_JSON_BYTES + 1)
        if len(body) > MAX_JSON_BYTES:
            raise ParseError(f"The body is over {MAX_JSON_BYTES // 2**20} MiB, the limit.")
        try:
            return super().parse(io.BytesIO(body), *args, **kwargs)
        except RecursionError:
            raise ParseError("The body is nested too deeply.") from None

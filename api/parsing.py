import io
from typing import IO, Any

from rest_framework.exceptions import ParseError
from rest_framework.parsers import FormParser, JSONParser

MAX_BODY_BYTES = 2**20


class LimitedJson(JSONParser):
    def parse(self, stream: IO[bytes], *args: Any, **kwargs: Any) -> Any:
        try:
            return super().parse(_limited(stream), *args, **kwargs)
        except RecursionError:
            raise ParseError("The body is nested too deeply.") from None


class LimitedForm(FormParser):
    def parse(self, stream: IO[bytes], *args: Any, **kwargs: Any) -> Any:
        return super().parse(_limited(stream), *args, **kwargs)


def _limited(stream: IO[bytes]) -> IO[bytes]:
    body = stream.read(MAX_BODY_BYTES + 1)
    if len(body) > MAX_BODY_BYTES:
        raise ParseError(f"The body is over {MAX_BODY_BYTES // 2**20} MiB, the limit.")
    return io.BytesIO(body)

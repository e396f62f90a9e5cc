import contextlib
import json

import pytest

from common.refusal import Refusal
from curation.suggestions.sources.encoder_process import EncoderProcess


def test_a_folder_with_only_pickled_weights_and_its_own_code_is_refused(tmp_path):
    ran = tmp_path / "ran"
    (tmp_path / "own.py").write_text(f"open({str(ran)!r}, 'w')")
    config = {"model_type": "bert", "auto_map": {"AutoModel": "own.Model"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "pytorch_model.bin").touch()
    with (
        contextlib.closing(EncoderProcess(str(tmp_path))) as encoder,
        pytest.raises(Refusal, match=r"READROOM_SENTENCE_ENCODER.*safetensors"),
    ):
        encoder.encode(["The lungs are clear."])
    assert not ran.exists()

from unittest import mock

import pytest

from readroom import supervised_worker


@pytest.mark.django_db
def test_a_worker_that_never_answers_gets_twice_as_long_each_time(monkeypatch):
    clock, starts = mock.Mock(), []
    clock.monotonic.return_value = 0

    def start(*arguments, **options):
        starts.append(clock.monotonic())
        return mock.Mock()

    monkeypatch.setattr(supervised_worker, "time", clock)
    monkeypatch.setattr(supervised_worker, "note_presence", mock.Mock())
    monkeypatch.setattr(supervised_worker, "os", mock.Mock(environ={}))
    monkeypatch.setattr(supervised_worker, "subprocess", mock.Mock(Popen=start))
    worker = supervised_worker.SupervisedWorker("cpu", [])
    for second in range(0, 430, 2):
        clock.monotonic.return_value = second
        worker.keep_working()
    assert starts == [0, 60, 60 + 120, 60 + 120 + 240]

import threading
import time
import weakref

import pytest

from paravent.errors import DetectionError
from paravent.guard.deadline import within_deadline


def test_one_thread_serves_calls_that_follow_each_other():
    threads = {within_deadline(threading.get_ident, 30) for _ in range(20)}
    assert len(threads) == 1 and threading.get_ident() not in threads


def test_a_failure_blocks_without_its_message():
    with pytest.raises(DetectionError, match=r"failed \(ValueError\)") as raised:
        within_deadline(lambda: int("Vasseur"), 30)
    assert "Vasseur" not in str(raised.value) and raised.value.__context__ is None


def test_late_detections_are_capped_and_the_guard_recovers_when_they_end():
    release, started = threading.Event(), []
    try:
        for _ in range(40):
            with pytest.raises(DetectionError) as raised:
                within_deadline(lambda: (started.append(1), release.wait(60)), 0.001)
    finally:
        release.set()
    assert "still running late" in str(raised.value) and len(started) <= 16
    assert eventually(lambda: within_deadline(lambda: True, 30))


def test_an_idle_worker_keeps_nothing_of_its_last_job():
    class Job:
        def __call__(self):
            return self

    gone = weakref.ref(within_deadline(Job(), 30))
    assert eventually(lambda: gone() is None)


def eventually(check):
    for _ in range(1000):
        try:
            if check():
                return True
        except DetectionError:
            pass
        time.sleep(0.01)
    return False

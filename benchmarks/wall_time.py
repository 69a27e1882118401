"""A callback that splits each job's wall time into start-up, steps, waiting for batches and validation.

PYTHONPATH=benchmarks python train.py '+trainer.callbacks={_target_:wall_time.WallTimeSplit}'
"""

import json
import time
from collections import Counter

import psutil
from lightning import Callback


class WallTimeSplit(Callback):
    """Prints one JSON line of seconds a phase. A device's queued work counts in the phase that waits for it."""

    # Shared by a sweep's jobs: the start-up of one includes the last pictures of the one before.
    phase_start = psutil.Process().create_time()

    def __init__(self):
        self.seconds = Counter()
        self.phase = "startup"

    def start_phase(self, phase):
        now = time.time()
        self.seconds[self.phase] += now - WallTimeSplit.phase_start
        WallTimeSplit.phase_start = now
        self.phase = phase

    def on_train_batch_start(self, *_):
        self.start_phase("steps")

    def on_train_batch_end(self, *_):
        self.start_phase("waiting_for_batches")

    def on_validation_start(self, *_):
        self.start_phase("validation_and_checkpoints")

    def on_train_end(self, trainer, module):
        self.start_phase("finished")
        seconds = {phase: round(value, 1) for phase, value in self.seconds.items()}
        print(json.dumps({"step_count": trainer.global_step, "points": module.points, **seconds}), flush=True)

"""Renews the shipped weights: python -m paravent.timeline.training"""

import json

from paravent.timeline.day import WEIGHTS
from paravent.timeline.training.fit import fit, labelled_texts

if __name__ == "__main__":
    WEIGHTS.write_text(json.dumps(fit(labelled_texts()), indent=0) + "\n", encoding="utf-8")

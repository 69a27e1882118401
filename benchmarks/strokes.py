"""Plot classifiers' top-1 against the number of strokes drawn.

python benchmarks/strokes.py FILE OUT.svg NAME=RUN...
"""

import sys

import numpy as np
from matplotlib import rcParams
from matplotlib.figure import Figure

from sketchrnn import load, read_drawings
from sketchrnn.guess.stages import stage

STROKES = range(1, 13)


def main(file: str, out: str, *runs: str) -> None:
    drawings, figure = list(read_drawings(file)), Figure(figsize=(7, 3.6), layout="constrained")
    axes, truth = figure.subplots(), [drawing.label for drawing in drawings]
    for name, run in (named.split("=", 1) for named in runs):
        model = load(run)
        guessed = (model.probabilities(stage(drawing, k) for drawing in drawings).argmax(1) for k in STROKES)
        axes.plot(STROKES, [100 * np.mean(np.array(model.labels)[best] == truth) for best in guessed], ".-", label=name)
    axes.set(
        xlabel="strokes drawn, or all of a drawing that has fewer", ylabel="top-1, %", xticks=STROKES, ylim=(0, 100)
    )
    axes.grid(color="0.92")
    axes.legend(loc="lower right")
    rcParams["svg.fonttype"] = "none"
    figure.savefig(out, metadata={"Date": None})


if __name__ == "__main__":
    main(*sys.argv[1:])

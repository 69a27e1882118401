"""Readers' character error on French sentences, written in twelve fonts that no bundled reader learned from.

python benchmarks/reader_french.py SENTENCES RUN...
"""

import sys
import tempfile
from pathlib import Path

from sketchrnn import load
from sketchrnn.data.gather import gather
from sketchrnn.data.synthesisers import load_synthesiser
from sketchrnn.formats.drawings import Drawings
from sketchrnn.read.metrics import metrics
from sketchrnn.synth.lines import Synthesis

FONTS = """amita eagle-lake fondamento kavivanar lugrasimo mclaren montecarlo playball playwrite-ng-modern
princess-sofia tillana updock"""
LINES = 500


def main(sentences: str, *runs: str) -> None:
    with tempfile.TemporaryDirectory() as fonts:
        _, problems = gather(Path(fonts), [f"@fontsource/{name}" for name in FONTS.split()])
        assert not problems, problems
        synth = load_synthesiser(Synthesis(fonts=fonts, text=sentences, builtin=0, single_line=0, sentences=1))
    lines = Drawings(synth.line(number, seed=1) for number in range(LINES))
    for run in runs:
        found = metrics(load(run, task="read"), lines)
        print(f"{run}: {found['cer']:.2%} (greedy {found['cer_greedy']:.2%})")


if __name__ == "__main__":
    main(*sys.argv[1:])

# For task=read. Fractions are of the height of a line.
scale: 0.17
slant: 0.25
warp: 0.03
shift: 0.015
flip: 0.03
chance: 0.9

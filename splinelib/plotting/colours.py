"""The book's colours, from Okabe and Ito's palette for colour-blind readers.

Their pink is replaced by a purple, dark enough to be told from the blue by lightness alone.
Each role keeps its colour in every figure, still or live.
"""

DATA = "#6B7280"
FIT = "#0072B2"
REGRESSION = "#E69F00"
TRUTH = "#009E73"
RIVAL = "#D55E00"
KNOT = "#762A93"
SKY = "#56B4E9"

#: For families of curves, such as a basis. Neighbours differ in lightness as well as in hue.
CYCLE = (FIT, REGRESSION, TRUTH, RIVAL, SKY, KNOT)

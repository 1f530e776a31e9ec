"""The pixel classes. The first five are the thesis's. Boundaries lie inside their object."""

from typing import Final

OUTSIDE: Final = 0
WALL: Final = 1
CYTOPLASM: Final = 2
MEMBRANE: Final = 3
NUCLEUS: Final = 4
SPINDLE: Final = 5
UNLABELLED: Final = 255
HALF: Final = 128  # a probability of one half, in the 255ths that /probs holds

NAMES: Final = ("outside", "wall", "cytoplasm", "membrane", "nucleus", "spindle")
COUNT: Final = len(NAMES)
THESIS_COUNT: Final = 5
# The classes of a three-class mask.
GROUPS: Final = {
    "outside": (OUTSIDE,),
    "wall_or_cytoplasm": (WALL, CYTOPLASM),
    "nucleus_or_spindle": (MEMBRANE, NUCLEUS, SPINDLE),
}
BOTH: Final = "m1+m2"  # the target of classes that were made from an M1 and an M2 network

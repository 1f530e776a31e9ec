"""The cells and events of the first two divisions."""

from typing import Final

NAMES: Final = ("P0", "AB", "P1", "ABa", "ABp", "EMS", "P2")
# The anterior daughter comes first.
DAUGHTERS: Final = {"P0": ("AB", "P1"), "AB": ("ABa", "ABp"), "P1": ("EMS", "P2")}
EVENTS: Final = (
    *("pronuclei_appear", "pseudocleavage", "meeting"),
    *("nebd", "furrow", "division", "furrow_regression"),
)

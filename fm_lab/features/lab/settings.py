"""The query parameters of /lab. The student's code is in localStorage, never in the address."""

from fm_lab.autograder.stages import STAGES
from fm_lab.ui.scene.settings import ChoiceSetting

STAGE = ChoiceSetting("lab", "stage", "naive", tuple(STAGES))

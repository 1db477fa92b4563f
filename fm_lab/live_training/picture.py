"""The interface of the picture of a model that is animated beside the learning curves."""

from typing import Protocol

from fm_core import FM
from fm_lab.ui.scene.markup import Html


class ModelPicture[PictureFrame](Protocol):
    def create_frame(self, model: FM, previous: PictureFrame | None) -> PictureFrame:
        """Return the numbers to draw. This runs once for each frame of a recording, on the worker thread."""

    def build_frame(self, frame: PictureFrame, last_frame: PictureFrame, language: str) -> Html:
        """Return the picture. `last_frame`, the newest of the run, lets its axes hold still."""

"""The note in a tuned model's folder, by which `train` resumes and `exam run` knows the model's batch."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from label_infra.client.failures import Exit, Failure

NOTE = "label-backend.json"


@dataclass(frozen=True)
class Plan:
    """What a model is tuned on, and how. A setting that is None is left to the model's size."""

    name: str
    batch_id: int
    batch_uuid: str
    base: str
    epochs: float
    steps: int | None
    batch_size: int
    learning_rate: float | None
    lora: bool | None
    seed: int

    def save(self, folder: Path) -> None:
        (folder / NOTE).write_text(json.dumps(asdict(self), indent=2) + "\n", encoding="utf-8")


def plan_in(folder: Path) -> Plan | None:
    if not (path := folder / NOTE).is_file():
        return None
    try:
        return Plan(**json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        raise Failure(f"{path} is not as label-backend train wrote it.", Exit.USAGE) from None


def checkpoints_in(folder: Path) -> Path:
    """Returns the folder that exists only while the training is unfinished."""
    return folder / "checkpoints"


@contextmanager
def needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise Failure(
            f"This needs the extra [train], and {error.name} is missing. Install label-backend again with that extra, "
            "as in pip install '.[train]'. Without a GPU, make install-train in a checkout is far smaller.",
            Exit.USAGE,
        ) from None

"""Open a trained model."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from sketchrnn.errors import InputError, require
from sketchrnn.nn.checkpoint import find_checkpoint, read_checkpoint
from sketchrnn.runs.devices import pick_device
from sketchrnn.runs.tasks import TASKS

if TYPE_CHECKING:
    from sketchrnn.draw.model import SketchRNN
    from sketchrnn.guess.model import Guesser
    from sketchrnn.read.model import Reader

BUNDLED = Path(__file__).parents[1] / "bundled"
_MAGENTA, _MAGENTA_TEMPERATURE = "magenta:", 0.25


def locate(run: str | Path) -> Path:
    """The checkpoint that a name stands for. A run of the user's own comes before a bundled model of that name."""
    if str(run).startswith(_MAGENTA):
        from sketchrnn.data.download import download_magenta

        return download_magenta(str(run).removeprefix(_MAGENTA))
    path = Path(run).expanduser()
    bundled = {model.stem: model for model in BUNDLED.glob("*.ckpt")}
    own = path.is_file() or any(path.glob("*.ckpt"))
    return bundled[str(run)] if str(run) in bundled and not own else find_checkpoint(path)


def read_model(path: Path) -> dict[str, Any]:
    """What a checkpoint holds, or would hold for one of Magenta's models."""
    if path.suffix.lower() != ".json":
        return read_checkpoint(path)
    from sketchrnn.draw.magenta import from_magenta

    return TASKS["draw"].model(from_magenta(path), temperature=_MAGENTA_TEMPERATURE).to_checkpoint()


@overload
def load(run: Literal["draw", "doodle"], device: str = ...) -> "SketchRNN": ...
@overload
def load(run: Literal["guess"], device: str = ...) -> "Guesser": ...
@overload
def load(run: Literal["read"], device: str = ...) -> "Reader": ...
@overload
def load(run: str | Path, device: str = ..., *, task: Literal["draw"]) -> "SketchRNN": ...
@overload
def load(run: str | Path, device: str = ..., *, task: Literal["guess"]) -> "Guesser": ...
@overload
def load(run: str | Path, device: str = ..., *, task: Literal["read"]) -> "Reader": ...
@overload
def load(run: str | Path, device: str = ..., *, task: str | None = ...) -> "SketchRNN | Guesser | Reader": ...
def load(run: str | Path, device: str = "auto", *, task: str | None = None) -> "SketchRNN | Guesser | Reader":
    """A run's best model, the one in a checkpoint file, or the bundled `doodle`, `draw`, `guess` or `read`.

    It also opens Magenta's `.gen.json` files, and downloads one that is named as `magenta:cat`.
    Give `task` to refuse the models of other tasks, and to tell a type checker which this is.
    """
    path = locate(run)
    return model_in(read_model(path), path, device, task=task)


def model_in(content: dict[str, Any], path: Path, device: str = "cpu", *, task: str | None = None) -> Any:
    found, device = str(content.get("task")), pick_device(device)
    require(found in TASKS, f"{path} does not hold a model of a task that this sketchrnn knows.")
    require(task in (None, found), f"{path} holds a model for task={found}, and this needs task={task}.")
    try:
        model = TASKS[found].model.from_checkpoint(content, device)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (KeyError, TypeError, AttributeError, RuntimeError, ValueError) as error:
        raise InputError(f"{path} does not hold a whole model ({type(error).__name__}).") from error
    if content.get("judged"):
        from sketchrnn.guess.critic import ClassCritic

        model.critic = ClassCritic(lambda: load(BUNDLED / "guess.ckpt", device, task="guess"))
    return model

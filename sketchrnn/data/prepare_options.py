"""The options of `sketchrnn prepare` that decide its drawings. A set's page store records them."""

from dataclasses import dataclass
from typing import Any

from sketchrnn.formats.read import Reading
from sketchrnn.prep.recipe import Recipe
from sketchrnn.prep.tracing import Tracing


@dataclass(frozen=True)
class PrepareOptions:
    """None means the default, or the set's stored value when pages are added to it."""

    recipe: Recipe | None = None
    valid_share: float | None = None
    seed: int | None = None
    classes: bool | None = None

    def get_recipe(self) -> Recipe:
        """Return the recipe, which is `sketchbook` by default."""
        return self.recipe or Recipe.load("sketchbook")

    def is_recipe_for(self, reading: Reading) -> bool:
        """Return whether the recipe runs on a file. By default, a labelled doodle or a line of text is finished."""
        return self.recipe is not None or not reading.is_annotated

    def to_dict(self) -> dict[str, Any]:
        """Return the options that are not None, as JSON values."""
        fields = {name: value for name, value in vars(self).items() if value is not None}
        if self.recipe:
            fields["recipe"] = vars(self.recipe) | {"tracing": [vars(tracing) for tracing in self.recipe.tracing]}
        return fields

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "PrepareOptions":
        """Return the options that `to_dict` stored."""
        if recipe := fields.get("recipe"):
            steps = tuple((name, options) for name, options in recipe["steps"])
            tracing = tuple(Tracing(**options) for options in recipe["tracing"])
            fields = fields | {"recipe": Recipe(recipe["name"], steps, tracing)}
        return cls(**fields)

"""The checked settings that say where a data set comes from and how it is divided."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from morph.data.cells import clean
from morph.data.options import ReadOptions

EMBEDDED = "embedded"  # As `data.extra`: all the words that the loader has when it is given no path.


def _text(value: object) -> object:
    """Hydra reads the group 1 as a number."""
    return clean(str(value)) if isinstance(value, int | str) and not isinstance(value, bool) else value


Text = Annotated[str, BeforeValidator(_text)]
Groups = Annotated[list[Text], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]
Name = Annotated[str, Field(pattern=r"^\w+$")]
Rate = Annotated[float, Field(ge=0, lt=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Split(Section):
    name: Literal["folds", "random", "given"]


class Grouping(Section):
    name: Name
    function: str


class Script(Section):
    name: Name
    function: str | None = None


class Data(Section):
    name: Name
    loader: str
    stratify: str
    path: str | None = None
    encoding: str | None = None
    sheet: Text | None = None
    size: Text | None = None
    extra: str | None = None
    columns: dict[str, int | str] | None = None

    def read_options(self) -> ReadOptions:
        return ReadOptions(self.encoding, self.sheet, self.columns or {}, prefix="data.")

"""How a group of config fields is declared."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class Fields(BaseModel):
    """A group of fields that the same models use."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def field(default: Any, description: str, *, names_file: bool = False, **bounds: Any) -> Any:
    """Declare a field. Forms, errors and the docs show `description`; `bounds` are pydantic's.

    The value of a field that `names_file` may be a path, and then counts by its content.
    """
    return Field(
        default, description=description, json_schema_extra={"names_file": names_file}, **bounds
    )

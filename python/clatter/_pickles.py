"""How a dataclass reads a pickle that was made before it had all its fields."""

from dataclasses import MISSING, Field, fields
from typing import Any, ClassVar

from clatter.errors import InputError

IN_OLD_PICKLES = "in_old_pickles"
"""A key of a field's metadata: the value that an older pickle means, where that is not the field's default."""


class Picklable:
    """The base of every dataclass. Pickles hold fields by name, so a field may be added or moved but not renamed."""

    __slots__ = ()
    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def __setstate__(self, state: dict[str, Any] | tuple[dict[str, Any] | None, dict[str, Any]]) -> None:
        stored = {**(state[0] or {}), **state[1]} if isinstance(state, tuple) else dict(state)
        kind = type(self).__name__
        for field in fields(self):
            if field.name not in stored:
                stored[field.name] = _in_old_pickles(kind, field)
        for name, value in stored.items():
            try:
                object.__setattr__(self, name, value)  # some classes are frozen
            except AttributeError:
                raise InputError(f"the pickle has {kind}.{name}, which is not known; update Clatter") from None


def _in_old_pickles(kind: str, field: Field[Any]) -> Any:
    if IN_OLD_PICKLES in field.metadata:
        return field.metadata[IN_OLD_PICKLES]
    if field.default_factory is not MISSING:
        return field.default_factory()
    if field.default is MISSING:
        raise InputError(f"the pickle lacks {kind}.{field.name}; it was not made by Clatter, or has been edited")
    return field.default

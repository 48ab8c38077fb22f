"""Finding the inputs of the user's own models in the table that they are judged on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from ..core.errors import InputError
from ..core.text import listed, suggestion
from .joined import JoinedTable
from .model_inputs import Form, ModelInput, ModelRows, kind_in, matching_columns, pandas_type, read_input


def find_inputs(
    model: str, inputs: Sequence[ModelInput], table: JoinedTable, barred: Mapping[str, str], categorical: Sequence[str]
) -> list[ModelInput]:
    """Each with its column and its kind. `barred` has the reason why a column can be no model's input."""
    columns = {each.name: matching_columns(each.name, table.names) for each in inputs}
    if missing := [name for name, found in columns.items() if not found]:
        raise InputError(
            f"models.{model}: the model needs {listed([repr(name) for name in missing], 12)}, which {table.main.name} "
            f"lacks. {suggestion(missing[0], table.names)}"
        )
    found = []
    for each in inputs:
        column, *others = columns[each.name]
        if others or column in (earlier.column for earlier in found):
            raise InputError(f"models.{model}: its feature '{each.name}' matches no one column alone. Rename a column.")
        if column in barred:
            raise InputError(f"models.{model}: the model reads '{column}', {barred[column]}")
        kind = each.kind or kind_in(table.cells_of(column), column, categorical=column in categorical)
        found.append(replace(each, column=column, kind=kind))
    return found


def read_rows(model: str, inputs: list[ModelInput], table: JoinedTable) -> ModelRows:
    columns = {}
    for each in inputs:
        try:
            columns[each.column] = read_input(table.cells_of(each.column), each.column, each.kind)
        except InputError as error:
            coded = f" If the model takes codes for text, list them under `models.{model}.categories`."
            raise InputError(f"models.{model}: {error}{coded if each.kind == 'number' else ''}") from error
    numbers = (each.column for each in inputs if each.kind == "number")
    types: dict[str, Form] = {name: kind for name in numbers if (kind := pandas_type(table.cells_of(name), name))}
    return ModelRows(inputs, pd.DataFrame(columns, copy=False), types)

"""Library functions that are made at import, where a type checker cannot see them."""

from typing import Any

import pandas.util
import pyarrow.compute

pc: Any = pyarrow.compute
hash_array: Any = pandas.util.hash_array

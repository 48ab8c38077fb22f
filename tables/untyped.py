"""Library functions that a type checker cannot see, because they are generated at import."""

from typing import Any

import pandas.util
import pyarrow.compute

pc: Any = pyarrow.compute
hash_array: Any = pandas.util.hash_array

"""Makes scores: the table, windows, embeddings, tuning, fitting and calibration."""

import os

# A waiting OpenMP thread spins 300,000 times by default, which starves XGBoost's other threads on a busy machine.
# Not spinning at all halves its speed on an idle one. The runtime reads this as it loads.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")

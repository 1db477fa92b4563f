"""What the pages share: the shell, the page registry, scenes and their route, and session state."""

import os

# Sessions already run concurrently, one thread each. BLAS threads would compete with them for cores, and
# distort the timings on /cost. These variables must be set before NumPy is imported.
for _variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
    os.environ.setdefault(_variable, "1")

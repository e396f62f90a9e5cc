# The environment for a training process. Without it, glibc hands large blocks back to the kernel
# at once, and faults them in again at every step.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**30), "MALLOC_TRIM_THRESHOLD_": str(2**32)}

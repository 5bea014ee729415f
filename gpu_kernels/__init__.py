"""Arrays in, arrays out: each kernel is written once and runs on CPU threads and on CUDA.

A *day* is one symbol on one trading date, and is known by its index. Times are int64 nanoseconds, with
`NO_TIME` for none. A float that cannot be known is NaN. Kernels never allocate, and each work item owns its outputs.
"""

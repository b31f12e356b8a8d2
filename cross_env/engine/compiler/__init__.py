"""All that touches the internals of Numba or LLVM, each primitive with a plain Python twin."""

"""Where a run computes: devices, and the processes that train one network together."""

from hypothesis import HealthCheck, settings

# The first example may compile the engine, so nothing here depends on time.
settings.register_profile(
    "repeatable", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")

from tests.tca.metrics.desk import desk  # noqa: F401

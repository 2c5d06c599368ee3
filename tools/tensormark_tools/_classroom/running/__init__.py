"""Run the tests on a class's hand-ins, on this machine or on a Dask cluster."""

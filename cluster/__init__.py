"""Run a job: the capacity model, the driver, and the pools that do its tasks."""

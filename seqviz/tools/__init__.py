"""The library: `trace`, `check` and `plan_batches`."""

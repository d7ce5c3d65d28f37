"""`audit`: run a batch and each sample alone, and go back from where their outputs differ.

`run.py` has the steps in order:

1. `samples` and `references` say what to run, and `session` records it, through `runner` and
   `recording`, as a `graph` of operations.
2. `placing` and `alignment` find each sample within the batch, and `verdict` compares the outputs.
3. `search` finds the leaks in `rounds`, by `backtracking` and `patching`. `gradients`,
   `training_step` and `gradient_sources` do so for the backward pass.
4. `causes` and `fixes` choose from the `advice`, and `trials` tries it.
5. Before "ok", `investigation` and `cross_checks` make sure that everything was truly compared.
"""

"""The subject, written out by hand. What torch also has is tested to equal torch's own.

Read in this order: padding, packing, unpacking, recurrence, masking, collates, samplers, and
for language models, transformer and concatenation.
Shapes are batch first: B sequences, T steps, N real tokens, and `*` for any feature axes.
"""

"""Common mistakes, really run (`catalogue`, `running`, `claims`), and pasted errors (`diagnosis`).

Nothing is imported here, so that `diagnosis` loads without torch.
"""

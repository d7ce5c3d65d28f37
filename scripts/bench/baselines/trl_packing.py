"""trl's best-fit packer on the lengths in a file. Prints its rows and seconds, by `batch_size`."""

import json
import sys
import time

import numpy as np
import pyarrow as pa
from datasets import Dataset, disable_progress_bars
from trl.data_utils import pack_dataset

disable_progress_bars()
lengths, max_cells = np.load(sys.argv[1]), int(sys.argv[2])
offsets = np.concatenate([[0], lengths.cumsum()]).astype(np.int32)
tokens = pa.ListArray.from_arrays(offsets, np.ones(offsets[-1], dtype=np.int32))
dataset = Dataset(pa.table({"input_ids": tokens}))

found = {}
for name, options in (("by default", {}), ("all at once", {"batch_size": len(lengths)})):
    start = time.perf_counter()
    packed = pack_dataset(dataset, max_cells, strategy="bfd", map_kwargs=options)
    found[name] = (len(packed), time.perf_counter() - start)
print(json.dumps(found))

import subprocess
import sys

_WHILE_PANDAS_LOADS = """
import sys, threading, time
from seqviz.draw.charts import figure

threading.Thread(target=__import__, args=["pandas"]).start()
while "pandas" not in sys.modules:
    time.sleep(0.001)
print(figure([{"type": "bar", "y": [3, 1]}], "x", "y", "en").data[0].y)
"""


def test_a_chart_is_drawn_while_another_visitors_table_imports_pandas():
    command = [sys.executable, "-c", _WHILE_PANDAS_LOADS]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.stdout == "(3, 1)\n", done.stderr

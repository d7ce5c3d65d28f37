import shutil
import subprocess

import pytest

from seqviz.draw.linking import linked


def modules(folder, **sources):
    for name, source in sources.items():
        (folder / f"{name}.js").write_text(source)
    return folder / "main.js"


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_modules_keep_their_own_names_and_run_once(tmp_path):
    main = modules(
        tmp_path,
        count="let own = 0;\n/** Counts. */\nexport function next() {\n  return ++own;\n}",
        first='import { next } from "./count.js";\nconst own = "http://";\n'
        "export const first = own + next();",
        main='// Two imports.\nimport { first } from "./first.js";\n'
        'import {\n  next,\n} from "./count.js";\nexport const own = [first, next()].join();',
    )
    printed = subprocess.check_output(["node", "-p", f"{linked(main)}.own"], text=True)
    assert printed == "http://1,2\n"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("export default 1;", "cannot link `export default"),
        ("export let late;", "cannot link"),
        ('import { a as b } from "./other.js";', "cannot link"),
        ('import { a } from "./main.js";', "imports itself"),
    ],
)
def test_what_cannot_be_linked_is_refused(tmp_path, source, cause):
    with pytest.raises(ValueError, match=cause):
        linked(modules(tmp_path, main=source, other="export const a = 1;"))

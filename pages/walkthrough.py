"""What happens to my sequences, start to finish?"""

from seqviz.lessons.network import Architecture, build, run_packed
from seqviz.lessons.packing import pack
from seqviz.ui import controls
from seqviz.ui.shell import open_page
from seqviz.views.programs import walkthrough_program
from seqviz.views.scenes.walkthrough import COPIES, TITLE, walkthrough_scene

visit = open_page(TITLE)
settings = visit.settings
architecture = Architecture(
    embedding=settings.embedding, hidden=settings.hidden, seed=settings.seed
)

picture = controls.picture()
with controls.more():
    controls.sizes()

with picture:
    packing = pack(visit.batch)
    output, _ = run_packed(build(visit.batch, architecture), packing.packed)
    program = walkthrough_program(visit.batch, architecture)
    visit.play(walkthrough_scene(packing, output, visit.window(COPIES), program.lines))
visit.finish(program.script)

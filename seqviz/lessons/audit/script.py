"""The model, its fixes, and the comparison that an audit starts from."""

from seqviz.batch import Batch
from seqviz.lessons.audit.models import Model
from seqviz.lessons.audit.run import collate
from seqviz.listings.script import embedding_lines, feature_width, features, whole_script
from seqviz.listings.source import source_of
from seqviz.networks.language_model import WIDTH
from seqviz.networks.recurrent import Architecture

THREE_LINES = """samples = [dataset[i] for i in range(4)]  # of unequal length
report = seqviz.audit(model, samples, collate_fn=collate)
print(report)"""


def audit_script(batch: Batch, model: Model, seed: int) -> str:
    architecture = Architecture(embedding=WIDTH, seed=seed)
    classes = f"""{model.head}

{model.forward(())}


class Fixed({model.name}):
{model.forward(model.leaky)}


{source_of(collate)}

samples = [{features(batch, "s")} for s in sequences]
differences = {{}}
for kind in ({model.name}, Fixed):
    model = kind({feature_width(batch, architecture)}).eval().requires_grad_(False)
    torch.manual_seed({seed})
    for weight in model.parameters():
        weight.uniform_(-0.5, 0.5)
    together = model(*collate(samples))
    alone = [model(*collate([sample]))[0] for sample in samples]
    gaps = [(row[: len(own)] - own).abs().max() for row, own in zip(together, alone)]
    differences[kind.__name__] = torch.stack(gaps)
print(differences)"""
    return whole_script(batch, embedding_lines(batch, architecture), classes)

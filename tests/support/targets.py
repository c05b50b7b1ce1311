"""Target files and small models for the tests of budgets."""

import yaml
from support.program import MODELS, settings

PLAIN = {"name": "board", "kind": "cluster", "processors": 4, "memory": "1 GiB", "reserved": 0}


def write_target(folder, **keys):
    path = folder / f"{keys.get('name', 'board')}.yaml"
    path.write_text(yaml.safe_dump(PLAIN | keys, sort_keys=False))
    return path


def check(pare, model, target, *options, sizes=None, status=None):
    """The entries of `pare check --json`."""
    arguments = ["check", model, "--target", target, *settings(sizes or {}), *options]
    return pare.json(*arguments, status=status)["mappings"]


def changed_model(folder, name, mapping, keys):
    """A bundled model with one mapping, to which keys such as "results: send" are added."""
    model = yaml.safe_load((MODELS / f"{name}.yaml").read_text())
    model["mappings"] = {mapping: model["mappings"][mapping] | yaml.safe_load(f"{{{keys}}}")}
    path = folder / "changed.yaml"
    path.write_text(yaml.safe_dump(model, sort_keys=False))
    return path


def write_vast_target(folder):
    """So large that nothing is folded."""
    return write_target(folder, processors=100000)

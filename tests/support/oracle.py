"""A second, naive reading of the manual, for the models that random_models.py writes.

It takes the model's text, and shares nothing with pare: not the parser, not isl.
"""

import math
import re
from collections import Counter, defaultdict
from functools import cache

import yaml

REACH = range(-80, 81)  # of any index
FUNCTIONS = {"floor": math.floor, "ceil": math.ceil}
ELEMENT = r"(\w+)(?:\[([^]]*)\])?"


@cache
def compiled(text):
    text = re.sub(r"(?<![<>!=])=(?!=)", "==", text).replace(" mod ", " % ")
    return compile(text, text, "eval")


def vector(text, names):
    return eval(compiled(f"({text},)"), FUNCTIONS, names) if text else ()


def conjuncts(condition):
    """Splits at each `and` that is outside brackets, and spells out the existential indices."""
    existential = r"(\S+) = 2\*e\+3\*f and 0 <= e <= (\S+) and 0 <= f <= \S+"
    condition = re.sub(existential, r"is_sum(\1,\2)", condition)
    parts = []
    for part in condition.split(" and ") if condition else []:
        if parts and parts[-1].count("(") > parts[-1].count(")"):
            parts[-1] += f" and {part}"
        else:
            parts.append(part)
    return parts


def is_sum(total, most):
    return any(total == 2 * e + 3 * f for e in range(most + 1) for f in range(most + 1))


def holds(conditions, names):
    return all(eval(compiled(c), {**FUNCTIONS, "is_sum": is_sum}, names) for c in conditions)


def indices_in(text):
    return set(re.findall(r"\b[ijk]\b", text))


def instances(line, sizes):
    """The names' values in each instance of an input's or an equation's line."""
    head, _, condition = line.partition(" for ")
    indices, conditions = sorted(indices_in(head)), conjuncts(condition)
    points = [sizes] if holds([c for c in conditions if not indices_in(c)], sizes) else []
    for index in indices:
        ready = [c for c in conditions if max(indices_in(c), default="") == index]
        points = [q for p in points for n in REACH if holds(ready, q := {**p, index: n})]
    return points


def element(text, names):
    name, subscripts = re.fullmatch(ELEMENT, text).groups()
    return (name, *vector(subscripts, names))


class Model:
    def __init__(self, text, sizes):
        self.file = yaml.safe_load(re.sub(r": \[(.*)\]$", r': "\1"', text, flags=re.MULTILINE))
        self.sizes = sizes
        self.outputs = self.file["outputs"].split(", ")
        self.inputs = [re.match(r"\w+", line)[0] for line in self.file["inputs"]]
        self.computed = {re.match(r"\w+", line)[0] for line in self.file["equations"]}
        self.definitions = {}  # element: (right side, the names' values)
        self.dependences = []  # (equation, reference, [(element read, reader)])
        for number, line in enumerate(self.file["equations"], 1):
            left, right = line.partition(" for ")[0].split(" = ", 1)
            points = [(element(left, names), names) for names in instances(line, sizes)]
            self.definitions |= {reader: (right, names) for reader, names in points}
            for text in dict.fromkeys(match[0] for match in self.references(right)):
                reads = [(element(text, names), reader) for reader, names in points]
                self.dependences.append((number, text, reads))

    def references(self, text):
        names = {*self.inputs, *self.computed}
        return [match for match in re.finditer(ELEMENT, text) if match[1] in names]

    def type(self, name):
        return self.file.get("types", {}).get(name, self.file["type"])

    def assign(self, rules):
        """Each computed value's vector under a schedule or an allocation."""
        vectors = {}
        for value in self.definitions:
            names = self.sizes | dict(zip("ijk", value[1:], strict=False))
            for key, text in rules.items():
                if key[0] == value[0] and holds(conjuncts(key.partition(" for ")[2]), names):
                    vectors[value] = vector(text, names)
        return defaultdict(tuple, vectors)


def fold(coordinates, kind, count):
    if kind == "block":
        low, high = min(coordinates, default=0), max(coordinates, default=0)
        return [(a - low) // math.ceil((high - low + 1) / count) for a in coordinates]
    block = int(kind[7:-1] or 1)
    return [a // block % count for a in coordinates]


class Mapping:
    """A moment is (time, 0) for a step, or (time, 1) for just after it. The start is ((), 1)."""

    def __init__(self, model, name):
        self.model, self.file = model, model.file["mappings"][name]
        self.time = model.assign(self.file["schedule"])
        self.place = model.assign(self.file.get("allocation", {}))
        if "grid" in self.file:
            axes = zip(self.file["fold"].split(", "), vector(self.file["grid"], {}), strict=True)
            folded = [
                fold([a[n] for a in self.place.values()], *axis) for n, axis in enumerate(axes)
            ]
            self.place = dict(zip(self.place, zip(*folded, strict=True), strict=True))
        self.times = sorted(set(self.time.values()))
        self.moments = [((), 1)] + [(time, side) for time in self.times for side in (0, 1)]

    def scheme(self, value):
        schemes = self.file.get("broadcast", "eager")
        if isinstance(schemes, dict):
            return schemes.get(value[0], schemes.get("default", "eager"))
        return schemes

    def periods(self, reads):
        """{(value, period): {processor: the times at which it reads the value then}}"""
        periods = defaultdict(lambda: defaultdict(list))
        for value, reader in reads:
            rank = int(self.scheme(value)[5:-1] or 0) if self.scheme(value) != "eager" else 0
            periods[value, self.time[reader][:rank]][self.place[reader]].append(self.time[reader])
        return periods

    def held(self, processor, value, first, last):
        return {(processor, moment, value) for moment in self.moments if first <= moment <= last}

    def born(self, value):
        return ((), 1) if value[0] in self.model.inputs else (self.time[value], 1)

    def receivers(self, reads):
        held = set()
        for (value, _), readers in self.periods(reads).items():
            first_read = (min(map(min, readers.values())), 0)
            start = self.born(value) if self.scheme(value) == "eager" else first_read
            for processor, times in readers.items():
                held |= self.held(processor, value, start, (max(times), 0))
        return held

    def emitters(self, reads):
        held = set()
        for (value, _), readers in self.periods(reads).items():
            if self.scheme(value) != "eager" and value[0] not in self.model.inputs:
                first_read = (min(map(min, readers.values())), 0)
                held |= self.held(self.place[value], value, self.born(value), first_read)
        return held

    def keepers(self):
        held = set()
        for value in self.model.definitions:
            if value[0] in self.model.outputs and self.file.get("results") != "send":
                held |= self.held(self.place[value], value, self.born(value), self.moments[-1])
        return held

    def dependence_figures(self, number, text, reads):
        receivers = self.receivers(reads)
        processors = sorted({self.place[value] for value in self.model.definitions})
        peaks = peaks_by_processor(receivers)
        return {
            "equation": number,
            "reference": text.replace(" ", ""),
            "emitted": len({value for value, _ in reads}),
            "peak": peak(receivers),
            "emitter_peak": peak(self.emitters(reads)),
            "per_processor": [{"processor": list(p), "peak": peaks[p]} for p in processors],
        }

    def figures(self):
        model = self.model
        reads = [read for _, _, own in model.dependences for read in own]
        held = self.receivers(reads) | self.emitters(reads) | self.keepers()
        periods = self.periods(reads)
        others = [
            len(set(readers) - {self.place[value]})
            for (value, _), readers in periods.items()
            if value[0] in model.computed
        ]
        return {
            "steps": len(self.times),
            "processors": len({self.place[value] for value in model.definitions}),
            "peak_bytes": peak(held, lambda name: int(model.type(name)[1:]) // 8),
            "computed_peak": peak(held, lambda name: name in model.computed),
            "variables": {
                name: {"peak": peak(held, name.__eq__)} for name in [*model.inputs, *model.computed]
            },
            "broadcasts": sum(count > 0 for count in others),
            "unicasts": sum(others),
            "input_broadcasts": len(periods) - len(others),
            "dependences": [self.dependence_figures(*each) for each in model.dependences],
        }


def peaks_by_processor(held, weight=lambda name: 1):
    amounts, peaks = Counter(), Counter()
    for processor, moment, value in held:
        amounts[processor, moment] += weight(value[0])
        peaks[processor] = max(peaks[processor], amounts[processor, moment])
    return peaks


def peak(held, weight=lambda name: 1):
    return max(peaks_by_processor(held, weight).values(), default=0)


def figures(text, sizes):
    """What `simulate --json --per-processor` must report."""
    model = Model(text, sizes)
    names = model.file["mappings"]
    return {"mappings": [{"name": name, **Mapping(model, name).figures()} for name in names]}

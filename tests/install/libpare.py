"""include/pare/pare.h through ctypes."""

import ctypes
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p

TOP = -1
NO_FORMULAS = -1


class Size(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("value", c_int64)]


class Options(ctypes.Structure):
    _fields_ = [
        *((name, c_int) for name in ("timeout", "max_memory", "jobs")),
        ("mapping", c_char_p),
        ("lccp", c_bool),
        ("effort", c_int),
        *((name, c_char_p) for name in ("backend", "period", "largest")),
    ]


SIZES = [POINTER(Size), c_size_t, POINTER(Options)]
KEY = [c_void_p, c_int, c_char_p]
PROTOTYPES = {
    "version": [c_char_p],
    "load_file": [c_void_p, c_char_p, *SIZES],
    "load_text": [c_void_p, c_char_p, c_char_p, *SIZES],
    "model_result": [c_void_p, c_void_p],
    "analyze": [c_void_p, c_void_p, POINTER(Options)],
    "check": [c_void_p, c_void_p, c_char_p, POINTER(Options)],
    "evaluate": [c_void_p, c_void_p, c_char_p, *SIZES],
    "status_of": [c_int, c_void_p],
    "messages": [c_char_p, c_void_p],
    "json": [c_char_p, c_void_p],
    "mapping_count": [c_int, c_void_p],
    "text": [c_char_p, *KEY],
    "integer": [c_bool, *KEY, POINTER(c_int64)],
    "real": [c_bool, *KEY, POINTER(c_double)],
    "is_true": [c_bool, *KEY],
}


def to_c(value):
    return value.encode() if isinstance(value, str) else value


def sizes(**values):
    """The two arguments that give these sizes."""
    items = [Size(name.encode(), value) for name, value in values.items()]
    return (Size * len(items))(*items), len(items)


def options(**members):
    return Options(**{name: to_c(value) for name, value in members.items()})


class Library:
    """`library.analyze(...)` calls pare_analyze, with texts as str. It frees nothing."""

    def __init__(self, path):
        self.loaded = ctypes.CDLL(str(path))

    def __getattr__(self, name):
        function = self.loaded[f"pare_{name}"]
        function.restype, *arguments = PROTOTYPES[name]
        function.argtypes = arguments

        def call(*values):
            answer = function(*map(to_c, values))
            return answer.decode() if isinstance(answer, bytes) else answer

        return call

    def number(self, kind, result, mapping, key):
        """What pare_integer or pare_real gives, or None."""
        value = c_int64() if kind == "integer" else c_double()
        return value.value if getattr(self, kind)(result, mapping, key, byref(value)) else None

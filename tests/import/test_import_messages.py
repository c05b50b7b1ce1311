"""What is outside the subset, or past a limit, gets its line and the reason."""

import random
import re

import pytest
from compiled import c_file
from support.scope import seeds

ARGUMENTS = "int n, int m, double *x, double A[8][8], int *at, long double *wide, struct p *s"
LOOP = "for (i = 0; i < n; i++)"

REFUSED = {
    "while (n) x[0] = 1;": "'while' cannot be imported",
    f"{LOOP} break;": "'break' cannot be imported",
    f"{LOOP} if (x[i] > 0) x[i] = 0;": "depends on data",
    f"{LOOP} x[at[i]] = 0;": "depends on data",
    f"{LOOP} x[i * m] = 0;": "one factor must be a constant",
    f"{LOOP} x[i / m] = 0;": "not a suitable number",
    f"{LOOP} x[i / 0] = 0;": "not a suitable number",
    f"{LOOP} i = 2;": "counter 'i' is changed",
    f"{LOOP} {LOOP} x[i] = 0;": "counts an outer one",
    f"{LOOP} {{ x[i] = 0; n--; }}": "'n' depends on data or on earlier iterations",
    f"k = 0; {LOOP} {{ x[k] = 0; k++; }}": "'k' depends on data or on earlier iterations",
    f"{LOOP} x[i] = 0; x[0] = i;": "read outside its loop",
    f"{LOOP} x[k++] = 0;": "changes a variable within an expression",
    f"{LOOP} *x++ = 0;": "arithmetic on pointers",
    f"{LOOP} *(x + i) = 0;": "arithmetic on pointers",
    f"{LOOP} {{ double t; x[i] = t; }}": "before it is set",
    f"{LOOP} {{ double *row = A[i]; }}": "initializer of a pointer",
    f"{LOOP} A[0][i - 1] = 0;": "subscript 2 of 'A' leaves the array",
    "for (i = 0; i <= 8; i++) A[0][i] = 0;": "subscript 2 of 'A' leaves the array",
    "for (i = 1; i < n; i *= 2) x[i] = 0;": "step must be a constant",
    "for (i = 0; i < n; i += m) x[i] = 0;": "step must be a constant",
    "for (i = 0; i < n; k++) x[i] = 0;": "must step its counter",
    "for (i = 0; i < n; i--) x[i] = 0;": "does not end",
    "for (i = 0, k = 0; i < n; i++) x[i] = 0;": "one counter",
    "for (;;) x[0] = 0;": "one counter",
    "for (double t = 0; t < 1; t++) x[0] = 0;": "is no integer",
    "for (unsigned u = 7; u >= 0; u--) x[u] = 0;": "wraps around",
    "for (unsigned u = 0; u < 8; u++) if (u - 1 < 4) x[u] = 0;": "wraps around",
    "for (uint8_t u = 0; u < 300; u++) x[u] = 0;": "wraps around",
    "x[0] = tan(x[1]);": "a call of 'tan'",
    "x[0] = pow(x[1]);": "takes 2 arguments",
    "free(x);": "a call of 'free'",
    "x[0] = SIZE;": "'SIZE' is not a declared variable",
    "x[0] = wide[0];": "type that cannot be imported",
    "x[0] = s->y;": "member of a struct",
    "x[0] = A[1];": "takes 2 subscripts, not 1",
    "x[0] = x[1] % 2;": "needs integers",
    "x[0] = 1.0L;": "constant 1.0L",
    "x[0] = sizeof x;": "'sizeof'",
    "x[0] + 1 = 2;": "can be assigned to",
    "x[0] = 1 x[1] = 2;": "expected ';', not 'x'",
    "x[0] = (1];": "matches no bracket",
    "static int t;": "static or extern",
    "#pragma scop": "a second '#pragma scop'",
}


def refuse(pare, folder, text, status=2):
    (folder / "nest.c").write_bytes(text.encode())
    result = pare.run("import", "nest.c", "-o", "out.yaml", cwd=folder, status=status)
    assert not (folder / "out.yaml").exists()
    return result.stderr


@pytest.mark.parametrize("region", REFUSED)
def test_outside_the_subset(pare, tmp_path, region):
    text = c_file(ARGUMENTS, f"x[1] = 0;\n{region}", before="int i, k;")
    message = refuse(pare, tmp_path, text).splitlines()[0]
    assert message.startswith(f"nest.c:{text.splitlines().index('x[1] = 0;') + 2}:")
    assert REFUSED[region] in message


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_the_place_is_in_the_users_file(pare, tmp_path, end):
    region = "/* one\n two */" + "\n" * 20 + "x[0] = TWICE(M_PI) + \\\n  DBL_MAX *  unknown;"
    text = c_file("double *x", region, top="#define TWICE(a) (2 * (a))")
    message = refuse(pare, tmp_path, "\ufeff" + text.replace("\n", end))
    assert message.startswith(f"nest.c:{len(text.split('unknown')[0].splitlines())}:14: error:")


@pytest.mark.parametrize(
    "text, reason",
    [
        ("", "no '#pragma scop'"),
        ("void f(void) {\n#pragma scop\n}", "no '#pragma endscop'"),
        ("#pragma endscop", "has no '#pragma scop'"),
        ("#pragma scop\nint x;\n#pragma endscop", "same block of a function"),
        (c_file("int *x", "{ x[0] = 1;", after="}"), "same block of a function"),
        (c_file("int *x", ""), "no assignment"),
        (c_file("u8 *x", "x[0] = 1;"), "include the header"),
        (c_file("int *x", "p[0] = x[1];", before="int *p = x + 1;"), "'p' points into 'x'"),
        ('#include "absent.h"', "absent.h"),
    ],
)
def test_files_without_a_usable_region(pare, tmp_path, text, reason):
    assert reason in refuse(pare, tmp_path, text)


LIMITS = {
    "nested deeper than the limit of 200": "x[0] = " + "(" * 5000 + "1" + ")" * 5000 + ";",
    "deeper than the limit of 200": "{" * 5000 + "}" * 5000,
    "2000 operations in a row": "x[0] = 1" + " + 1" * 5000 + ";",
    "10000 operations": "x[0] = " + "floor(" * 30 + "x[1]" + ")" * 30 + ";",
    "15 loops": "".join(f"for (int i{k} = 0; i{k} < 2; i{k}++)" for k in range(16)) + "x[0]++;",
    "2000 loops": "for (int i = 0; i < 2; i++);" * 2001,
    "a size past": "for (long i = 2147483647; i < n - 5; i++) x[i] = 0;",
    "64 bits": "x[2000000000 * 2000000000 * 2000000000] = 0;",
    "1000 equations": "x[0]++;" * 1001,
    "2^31": "x[4000000000] = 0;",
    "8 MiB after preprocessing": "".join(f"#define M{k + 1} M{k} M{k}\n" for k in range(14))
    + f"#define M0 {'a' * 1000}\nM14",
}


@pytest.mark.parametrize("limit", LIMITS)
def test_limits(pare, tmp_path, limit):
    assert limit in refuse(pare, tmp_path, c_file("double *x, long n", LIMITS[limit]), status=3)


DAMAGED = """
typedef unsigned char byte; enum { A, B = 2 }; const int w = 3;
void f(int n, byte x[static 9][w + 1], float *y) { float s = 0.5f; int i, r;
for (int t = 0; t < 2; t++) {
#pragma scop
for (i = n - 1; i >= A; i -= B) { r = i / 2; if (r % 2 && i < 9) s += x[i][w]; else y[r] = s = 1;
  { double d = i ? sqrtf(y[i - 1]) : (float)~x[0][0]; *y = -d; } }
#pragma endscop
} } int main(void) { int k = 4; f(k, 0, 0); }
"""


def test_damaged_files_get_a_model_or_a_message(pare, tmp_path):
    tokens = re.findall(r"\n#pragma \w+\n|[\w.]+|[-+<>&=]+|\S", DAMAGED)
    statuses = set()
    for seed in seeds(60):
        rng = random.Random(seed)
        damaged = list(tokens)
        for _ in range(rng.randint(1, 2)):
            at = rng.choice([k for k, token in enumerate(damaged) if token not in "()[]{}"])
            damaged[at : at + rng.randint(0, 1)] = rng.sample([*tokens, "()"], rng.randint(0, 1))
        (tmp_path / "nest.c").write_text(" ".join(damaged))
        result = pare.run("import", "nest.c", "-o", "out.yaml", cwd=tmp_path, status=None)
        statuses.add(result.returncode)
        is_done = result.returncode == 0 and not result.stderr
        assert is_done or re.match(r"nest\.c:\d+:\d+: error", result.stderr), (seed, result.stderr)
    assert statuses == {0, 2}

"""Imported models compute what the compiled C does."""

import pytest
from compiled import Kernel
from support.program import settings

MIN_MAX = "#define MIN(a, b) ((a) < (b) ? (a) : (b))\n#define MAX(a, b) ((a) > (b) ? (a) : (b))"

# Each has the sizes n and m.
NESTS = {
    "scaled product": {
        "arguments": "int n, int m, double gain, double C[n][n], double A[n][m]",
        "before": "int r, c, k;",
        "region": """
            for (r = 0; r < n; r++)
                for (c = r; c < n; ++c) {
                    C[r][c] /= gain;
                    for (k = m - 1; k >= 0; k--)
                        C[r][c] -= A[r][k] * A[c][k];
                    C[c][r] = C[r][c];
                }""",
    },
    "elimination in place": {
        "arguments": "int n, int m, double A[n][n+m]",
        "region": """
            for (int p = 0; p < n; p += 1)
                for (int r = p + 1; r <= n - 1; r = r + 1) {
                    const double f = A[r][p] / A[p][p];
                    for (int c = n + m - 1; c >= p; --c)
                        A[r][c] -= f * A[p][c];
                }""",
    },
    "red-black sweeps": {
        "arguments": "int n, int m, float u[n]",
        "region": """
            for (int t = 0; t < m; t++) {
                for (int i = 1; i < n - 1; i += 2) u[i] = 0.3f * (u[i-1] + u[i+1]);
                for (int i = 2; i < n - 1; i += 2) u[i] = 0.3 * (u[i-1] + u[i+1]);
            }""",
    },
    "tiles": {
        "top": MIN_MAX,
        "arguments": "int n, int m, int y[n], int A[n][m]",
        "region": """
            for (int jt = 0; jt < m; jt += 3)
                for (int i = 0; i < n; i++)
                    for (int j = jt; j < MIN(jt + 3, m); j++)
                        y[i] = MAX(y[i], A[i][j] - j);""",
    },
    "padded convolution": {
        "top": "enum { NONE, STRIDE = 2, TAPS };\nstatic const int shift = 3;\n" + MIN_MAX,
        "arguments": "int n, int m, int8_t x[n], int8_t w[3], int8_t y[n], uint8_t z[n]",
        "region": """
            rows: for (int i = NONE; i < (n + 1) / STRIDE; i++) {
                int32_t sum = m;
                for (int k = 0; k < TAPS; k++) {
                    int at = STRIDE * i + k - 1;
                    if (at >= 0 && at < n) sum += x[at] * w[k];
                }
                y[i] = (int8_t)MAX(-128, MIN(127, sum >> shift));
                z[i] = sum;
            }""",
    },
    "clamped and wrapped subscripts": {
        "arguments": "int n, int m, int x[n], int y[n], int ring[4]",
        "before": "int at;",
        "region": """
            for (int i = 0; i < n; i++) {
                at = i - m;
                if (at < 0) at = 0;
                y[i] = x[at] + x[i > 0 ? i - 1 : n - 1] + x[abs(n - 1 - 2 * i)] + x[i >> 1];
                ring[i % 4] += ring[(i + 1) & 3];
                y[i] += (i - 3) / 2 == 0 ? (i - 4) % 3 : 7;
            }""",
    },
    "choices that guard": {
        "arguments": "int n, int m, int x[n], int d[n], int y[n], double z[n]",
        "region": """
            for (int i = 0; i < n; i++) {
                y[i] = (i > 0 ? x[i-1] : 0) + (i + 1 < n && x[i+1] > 0 ? 1 : 2);
                y[i] += d[i] / 4 ? x[i] / (d[i] / 4) : m > 2;
                y[i] ^= d[i] == 0 || x[i] % d[i] == 0;
                z[i] = (i % 2 ? x[i] : 0.5) / 2;
            }""",
    },
    "edit distance": {
        "top": "typedef char letter;\n" + MIN_MAX,
        "arguments": "int n, int m, char a[n], char b[m], int D[n+1][m+1]",
        "region": """
            for (int i = 0; i <= n; i++)
                for (int j = 0; j <= m; j++)
                    if (!i || j == 0) D[i][j] = i + j;
                    else if (i == j) D[i][j] = D[i-1][j-1] + ((letter)a[i-1] != 'a');
                    else {
                        D[i][j] = MIN(D[i-1][j], D[i][j-1]);
                        D[i][j]++;
                        D[i][j] = MIN(D[i][j], D[i-1][j-1] + (a[i-1] != b[j-1]));
                    }""",
    },
    "scalars with a past": {
        "arguments": "int n, int m, float x[n], float y[n], float total[1]",
        "before": "float pole = 0.1, a, b, gain = pole * m, sum = 1; int last = n - 1;",
        "region": """
            a = b = 0;
            for (int i = last; i > -1; i -= 1) {
                y[i] = gain * x[i] + pole * a - b / 3, b = a, a = y[i];
                sum *= a;
            }
            *total = sum;""",
    },
    "unsigned counters": {
        "arguments": "size_t n, unsigned m, uint32_t x[n], uint64_t h[n]",
        "region": """
            for (size_t i = n; i > 0; i--)
                for (unsigned k = 0; k != m; k++) {
                    x[i-1] = (x[i-1] * 2654435761u - k) >> 3 | ~x[i-1] << 27;
                    h[i-1] += (i - 2) / 3 + (k - 1) + (n - 9 > 4) + (-5u > 9 ? 2 : 3);
                }""",
    },
    "a loop that stops early": {
        "arguments": "int n, int m, int y[n]",
        "region": """
            for (int i = 0; i < n && i != m; i++) y[i] = -y[i];
            for (int i = n - 1; i >= 0 && (i < 2 || i > 3); i -= 2) --y[i];""",
    },
    "the math library": {
        "arguments": "int n, int m, float f[n], double d[n], float F[n][6], double D[n][6]",
        "region": """
            for (int i = 0; i < n; i++) {
                F[i][0] = sqrtf(fabsf(f[i])) + sqrt(fabs(f[i])) + expf(d[i]) + powf(2, f[i]);
                F[i][1] = sinf(0.1) * cosf(i) - logf(m) + fmodf(d[i], 0.7f);
                F[i][2] = floorf(f[i]) + 10 * ceilf(f[i]) + 100 * roundf(f[i]);
                F[i][3] = fmaxf(sqrtf(f[i]), 0) + fminf(logf(f[i]), d[i]);
                F[i][4] = f[i] > 0 ? FLT_MAX : -INFINITY;
                F[i][5] = 0x1.8p-1f * f[i] + 1e-3f / 3;
                D[i][0] = exp(f[i]) + pow(f[i], 2) + pow(0.1f, m) + sin(M_PI * i) + cos(f[i]);
                D[i][1] = floor(d[i] * 3) - ceil(f[i]) + lround(d[i]) / 2 + abs(i - 3) / 2;
                D[i][2] = fmax(log(d[i]), f[i]) + fmod(f[i], 0.7);
                D[i][3] = 0.1f;
                D[i][4] = d[i] > 0 ? DBL_MAX : DBL_EPSILON;
                D[i][5] = 010 + 0x10 + 1e2 + 5 / 2 + (1 < 2 < 2) + (3 > 2 > 1) + 0.1f * 0.1f;
            }""",
    },
}


@pytest.mark.parametrize("name", NESTS)
def test_results_equal_the_compiled_c(pare, tmp_path, name):
    kernel = Kernel(pare, tmp_path, **NESTS[name])
    for n, m in [(3, 1), (7, 5)]:
        kernel.check(seed=n, n=n, m=m)


@pytest.mark.parametrize("name", ["scaled product", "elimination in place", "edit distance"])
def test_the_mapping_analyzes_as_it_simulates(released, tmp_path, name):
    model = Kernel(released, tmp_path, **NESTS[name]).model
    sizes = settings({"n": 6, "m": 4})
    (simulated,) = released.json("simulate", model, *sizes)["mappings"]
    (analyzed,) = released.json("analyze", model, "--effort", 0, *sizes)["mappings"]
    assert simulated["name"] == "as-written"
    for figure in ("steps", "peak_bytes", "computed_peak"):
        assert analyzed[figure] == simulated[figure]


def test_the_mapping_keeps_the_order_of_the_c(released, tmp_path):
    """A temporary array lives whole between two loops, and one element at a time within one."""

    def peak(between):
        folder = tmp_path / str(len(between))
        folder.mkdir()
        region = f"for (i = 0; i < n; i++) {{ t[i] = x[i] + 1; {between} x[i] = t[i] * 2; }}"
        kernel = Kernel(released, folder, "int n, int x[n]", region, before="int i, t[n];")
        (mapping,) = released.json("simulate", kernel.model, "--set", "n=9")["mappings"]
        assert mapping["steps"] == 18
        return mapping["variables"]["t"]["peak"]

    assert peak("") == 1
    assert peak("} for (i = 0; i < n; i++) {") == 9


@pytest.mark.parametrize(
    "before, after",
    [
        ("double g = 2; g = x[0];", ""),
        ("double g = x[0];", ""),
        ("double g = 2, *p = &g; *p = 3;", ""),
        ("static double g = 2;", ""),
        ("double h = 1, g = h; h = 2;", ""),
        ("double g = 2; for (int t = 0; t < 3; t++) {", "g++; }"),
        ("double g = 2; do {", "} while (++g < 5);"),
    ],
)
def test_a_scalar_that_may_have_changed_is_an_input(released, tmp_path, before, after):
    kernel = Kernel(released, tmp_path, "double x[2]", "x[1] = g;", before=before, after=after)
    assert kernel.summary["inputs"] == ["g"]


def test_a_result_that_is_read_again_is_held_once(released, tmp_path):
    region = """for (int i = 0; i < n; i++) for (int k = 0; k < 3; k++) s[i] += k;
                for (int i = 0; i < n; i++) y[0] += s[i];"""
    kernel = Kernel(released, tmp_path, "int n, int s[n], int y[1]", region)
    (mapping,) = released.json("simulate", kernel.model, "--set", "n=9")["mappings"]
    assert mapping["peak_bytes"] == 4 * (9 + 1)

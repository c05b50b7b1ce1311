/* models/jacobi.yaml as a programmer would write it, with two arrays that swap roles. */
#include <string.h>

enum {
    N = 20000,
    T = 4000,
};

void by_hand(const double u[N], double v[N])
{
    static double sweeps[2][N];
    memcpy(sweeps[0], u, sizeof sweeps[0]);
    memcpy(sweeps[1], u, sizeof sweeps[1]);
    for (int t = 1; t <= T; t++) {
        const double *before = sweeps[(t - 1) % 2];
        double *now = sweeps[t % 2];
        for (int i = 1; i < N - 1; i++)
            now[i] = (before[i - 1] + before[i] + before[i + 1]) / 3;
    }
    memcpy(v, sweeps[T % 2], sizeof sweeps[0]);
}

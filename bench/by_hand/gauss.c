/* models/gauss.yaml as a programmer would write it, in place. */
#include <string.h>

enum {
    N = 600,
};

void by_hand(const double m[N][N + 1], double a[N][N + 1])
{
    memcpy(a, m, sizeof(double[N][N + 1]));
    for (int k = 0; k < N; k++) {
        for (int i = k + 1; i < N; i++) {
            for (int j = k + 1; j <= N; j++)
                a[i][j] = a[i][j] - a[i][k] * a[k][j] / a[k][k];
            a[i][k] = 0;
        }
    }
}

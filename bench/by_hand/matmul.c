/* models/matmul.yaml as a programmer would write it, in two orders. */
#include <stdint.h>

enum {
    M = 480,
    N = 480,
    K = 480,
};

void by_hand(const int8_t a[restrict M][K], const int8_t b[restrict K][N], int32_t c[restrict M][N])
{
    for (int i = 0; i < M; i++) {
        for (int j = 0; j < N; j++) {
            int32_t sum = 0;
            for (int k = 0; k < K; k++)
                sum += a[i][k] * b[k][j];
            c[i][j] = sum;
        }
    }
}

void by_hand_in_rows(const int8_t a[restrict M][K], const int8_t b[restrict K][N],
                     int32_t c[restrict M][N])
{
    for (int i = 0; i < M; i++) {
        for (int j = 0; j < N; j++)
            c[i][j] = 0;
        for (int k = 0; k < K; k++) {
            for (int j = 0; j < N; j++)
                c[i][j] += a[i][k] * b[k][j];
        }
    }
}

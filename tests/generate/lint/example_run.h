int example_run(const int64_t *in_x, int64_t *out_y);

static void pare_run_host(pare_link link, uint64_t call, const int64_t *in_x, int64_t *out_y)
{
    struct {
        pare_link link;
    } self = {link}, *node = &self;
    int64_t value = *in_x;
    (void)node;
    (void)call;
    PARE_BEGIN(PARE_HOST, PARE_INPUTS);
    PARE_MOVE(PARE_INPUTS, int64_t, value);
    PARE_END();
    PARE_BEGIN(0, PARE_RESULTS);
    PARE_MOVE(PARE_RESULTS, int64_t, value);
    PARE_END();
    *out_y = value;
}

#if RADIUS > 3
const int extra = missing;
#else
const int extra = 3;
#endif

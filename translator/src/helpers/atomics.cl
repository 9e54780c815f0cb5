// The atomics that OpenCL lacks. Each gives the value that it replaced.

//: atomic_add_float_$0 atomic
float atomic_add_float_$0(volatile $0 float *address, float value) {
    volatile $0 uint *word = (volatile $0 uint *)address;
    uint expected, seen = 0;
    do {
        expected = seen;
        seen = atomic_cmpxchg(word, expected, as_uint(as_float(expected) + value));
    } while (seen != expected);
    return as_float(seen);
}

// The table of builtins: atomics. OpenCL's are atomic for the whole device, whatever the scope.

// `prefix` starts the names of OpenCL's functions for the type.
#define __ROWS_ORDERED(scope, T, prefix)                    \
  __ROW_DEVICE(T, atomicMin##scope, (T *, T), prefix##_min) \
  __ROW_DEVICE(T, atomicMax##scope, (T *, T), prefix##_max) \
  __ROW_DEVICE(T, atomicAnd##scope, (T *, T), prefix##_and) \
  __ROW_DEVICE(T, atomicOr##scope, (T *, T), prefix##_or)   \
  __ROW_DEVICE(T, atomicXor##scope, (T *, T), prefix##_xor)

#define __ROWS_INTEGER(scope, T, prefix)                      \
  __ROWS_ORDERED(scope, T, prefix)                            \
  __ROW_DEVICE(T, atomicAdd##scope, (T *, T), prefix##_add)   \
  __ROW_DEVICE(T, atomicExch##scope, (T *, T), prefix##_xchg) \
  __ROW_DEVICE(T, atomicCAS##scope, (T *, T, T), prefix##_cmpxchg)

#define __ROWS(scope)                                                               \
  __ROWS_INTEGER(scope, int, atomic)                                                \
  __ROWS_INTEGER(scope, unsigned, atomic)                                           \
  __ROWS_INTEGER(scope, unsigned long long, atom)                                   \
  __ROWS_ORDERED(scope, long long, atom)                                            \
  __ROW_DEVICE(int, atomicSub##scope, (int *, int), atomic_sub)                     \
  __ROW_DEVICE(unsigned, atomicSub##scope, (unsigned *, unsigned), atomic_sub)      \
  __ROW_DEVICE(unsigned, atomicInc##scope, (unsigned *, unsigned), atomic_inc_wrap) \
  __ROW_DEVICE(unsigned, atomicDec##scope, (unsigned *, unsigned), atomic_dec_wrap) \
  __ROW_DEVICE(float, atomicExch##scope, (float *, float), atomic_xchg)             \
  __ROW_DEVICE(float, atomicAdd##scope, (float *, float), atomic_add_float)         \
  __ROW_DEVICE(double, atomicAdd##scope, (double *, double), atomic_add_double)
__ROWS()
__ROWS(_block)
__ROWS(_system)
#undef __ROWS
#undef __ROWS_INTEGER
#undef __ROWS_ORDERED

__ROW_DEVICE(unsigned short, atomicCAS, (unsigned short *, unsigned short, unsigned short),
             atomic_cmpxchg_ushort)

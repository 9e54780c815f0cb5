// The table of builtins: atomics. OpenCL's are atomic for the whole device, whatever the scope.

#define __ROW_2(T, name, builtin) __ROW_DEVICE(T, name, (T *, T), builtin)
#define __ROW_3(T, name, builtin) __ROW_DEVICE(T, name, (T *, T, T), builtin)
#define __ROW_2_block(T, name, builtin) __ROW_2(T, name##_block, builtin)
#define __ROW_3_block(T, name, builtin) __ROW_3(T, name##_block, builtin)
// The runtime must know of these, to keep them apart from the host's atomics.
#define __ROW_2_system(T, name, builtin) \
  __ROW_DEVICE_INLINE(T, name##_system, (T *, T), __culantro_system_scope(), name(__a, __b))
#define __ROW_3_system(T, name, builtin) \
  __ROW_DEVICE_INLINE(T, name##_system, (T *, T, T), __culantro_system_scope(), name(__a, __b, __c))

// `prefix` starts the names of OpenCL's functions for the type.
#define __ROWS_ORDERED(scope, T, prefix)     \
  __ROW_2##scope(T, atomicMin, prefix##_min) \
  __ROW_2##scope(T, atomicMax, prefix##_max) \
  __ROW_2##scope(T, atomicAnd, prefix##_and) \
  __ROW_2##scope(T, atomicOr, prefix##_or)   \
  __ROW_2##scope(T, atomicXor, prefix##_xor)

#define __ROWS_INTEGER(scope, T, prefix)       \
  __ROWS_ORDERED(scope, T, prefix)             \
  __ROW_2##scope(T, atomicAdd, prefix##_add)   \
  __ROW_2##scope(T, atomicExch, prefix##_xchg) \
  __ROW_3##scope(T, atomicCAS, prefix##_cmpxchg)

#define __ROWS(scope)                                  \
  __ROWS_INTEGER(scope, int, atomic)                   \
  __ROWS_INTEGER(scope, unsigned, atomic)              \
  __ROWS_INTEGER(scope, unsigned long long, atom)      \
  __ROWS_ORDERED(scope, long long, atom)               \
  __ROW_2##scope(int, atomicSub, atomic_sub)           \
  __ROW_2##scope(unsigned, atomicSub, atomic_sub)      \
  __ROW_2##scope(unsigned, atomicInc, atomic_inc_wrap) \
  __ROW_2##scope(unsigned, atomicDec, atomic_dec_wrap) \
  __ROW_2##scope(float, atomicExch, atomic_xchg)       \
  __ROW_2##scope(float, atomicAdd, atomic_add_float)   \
  __ROW_2##scope(double, atomicAdd, atomic_add_double)
__ROWS()
__ROWS(_block)
__ROWS(_system)
#undef __ROWS
#undef __ROWS_INTEGER
#undef __ROWS_ORDERED
#undef __ROW_3_system
#undef __ROW_2_system
#undef __ROW_3_block
#undef __ROW_2_block
#undef __ROW_3
#undef __ROW_2

__ROW_DEVICE(unsigned short, atomicCAS, (unsigned short *, unsigned short, unsigned short),
             atomic_cmpxchg_ushort)

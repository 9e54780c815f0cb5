// PoCL would take minutes to build this kernel with its large loops unrolled.
#ifdef POCL_DEVICE_ADDRESS_BITS
#define CULANTRO_COSTLY_UNROLL
#else
#define CULANTRO_COSTLY_UNROLL _Pragma("unroll")
#endif

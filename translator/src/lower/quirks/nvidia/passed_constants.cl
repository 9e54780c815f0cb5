// The argument for a __constant__ variable.
#ifdef CULANTRO_CONSTANTS_BY_VALUE
#define constant const
#define CULANTRO_CONSTANT(name, units) const struct { Aligned at[units]; } culantro_##name
#else
#define CULANTRO_CONSTANT(name, units) constant Aligned *name
#endif

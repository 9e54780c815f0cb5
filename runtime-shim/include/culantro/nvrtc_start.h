/* What NVRTC reads after a program's -D options, and before the program. */
#pragma GCC system_header

#ifdef __CULANTRO_DEVICE_BY_DEFAULT__
typedef void __culantro_device_by_default;
#endif

#ifdef NDEBUG
#undef assert
#define assert(...) ((void)0)
#endif

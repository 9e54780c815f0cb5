/* Declares a function that Culantro lacks. It takes any arguments, and the compiler refuses only a
   call that it makes code for, so an unused inline function may still name it.

   The lists in missing/ are made from the table in the runtime's src/support. */
#ifndef __CULANTRO_MISSING_H__
#define __CULANTRO_MISSING_H__

#if defined(__cplusplus) || __STDC_VERSION__ > 201710L
#define __CULANTRO_ANYTHING ...
#else
#define __CULANTRO_ANYTHING
#endif

/* The porting report lets the calls compile, and looks for their plain names in the assembly. */
#ifdef __CULANTRO_READ_ON__
#define __CULANTRO_REFUSED(__name, __message) __asm__(#__name)
#else
#define __CULANTRO_REFUSED(__name, __message) __attribute__((__error__(__message)))
#endif

/* Follows the prototype of a missing function that has a symbol, which returns an error. Bindings
   for other languages wrap every function, so only a call in a CUDA file is refused. */
#if defined(__CUDACC__) || defined(__CULANTRO_READ_ON__)
#define __CULANTRO_ABSENT(__name) __CULANTRO_ABSENT_##__name
#else
#define __CULANTRO_ABSENT(__name)
#endif

#define __CULANTRO_MISSING(__name, __message) \
  __CULANTRO_MISSING_RESULT __name(__CULANTRO_ANYTHING) __CULANTRO_REFUSED(__name, __message);

#endif

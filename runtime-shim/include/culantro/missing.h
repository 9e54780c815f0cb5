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

#define __CULANTRO_MISSING(__name, __message) \
  __CULANTRO_MISSING_RESULT __name(__CULANTRO_ANYTHING) __attribute__((__error__(__message)));

#endif

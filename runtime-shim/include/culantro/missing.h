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

#define __CULANTRO_MISSING(__name, __message) \
  __CULANTRO_MISSING_RESULT __name(__CULANTRO_ANYTHING) __CULANTRO_REFUSED(__name, __message);

#endif

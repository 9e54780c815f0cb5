/* What the host half of a CUDA file is rewritten to use.

   A kernel's body becomes a call of __Stub::__launch, and each kernel and device variable gets a
   __Registration. The translator reads their mangled names in the host compiler's output, which
   tells it what was instantiated and how the host lays it out. It then appends the __Image. */
#ifndef __CULANTRO_STUBS_H__
#define __CULANTRO_STUBS_H__

#include "registration.h"

namespace __culantro {

/* nvcc's programs end with this status too. */
inline void __called_on_the_host(const char *__function, const char *__file, int __line) {
  fprintf(stderr, "culantro: the host called `%s`, a __device__ function (%s:%d)\n", __function,
          __file, __line);
  exit(1);
}

template <class...> struct __List;
template <class __T, __T> struct __Value;
template <size_t __size, size_t __align> struct __Layout;

/* The definition's number, a list of arguments for each template parameter, and the layout of
   each parameter of a kernel, or of a variable. */
template <unsigned __number, class __Arguments, class __Layouts> struct __Key;

template <class __T> using __LayoutOf = __Layout<sizeof(__T), alignof(__T)>;

/* How a parameter stands in a function's type, and how it travels. */
template <class __T> struct __Parameter {
  typedef __T __declared;
  typedef __T __passed;
  template <class __U> static __U &__pass(__U &__argument) { return __argument; }
};
template <class __T> struct __Parameter<__T __restrict__> : __Parameter<__T> {};
template <class __T> struct __Parameter<__T &> {
  typedef __T &__declared;
  typedef __T *__passed;
  static __T *__pass(__T &__argument) { return __builtin_addressof(__argument); }
};

/* Under -Wcast-qual, GCC refuses to cast the address of a `__restrict__` pointer directly. */
template <class __T> inline void *__address(__T &__object) {
  return (void *)(size_t)__builtin_addressof(__object);
}

template <class... __T> inline void __send(const void *__stub, const __T &...__values) {
  void *__arguments[] = {::__culantro::__address(__values)..., nullptr};
  __culantroLaunch(__stub, __arguments);
}

/* The type of a device lambda's copy of a variable. */
template <class __T> struct __Unqualified { typedef __T __type; };
template <class __T> __Unqualified<typename __Parameter<__T>::__declared> __unqualify(const volatile __T &);
template <class __T> __T &__lvalue();
template <class __T> using __Captured = typename decltype(::__culantro::__unqualify(__lvalue<__T>()))::__type;

/* Likewise for a capture with an initialiser. */
template <class __T> inline __T __by_value(__T __value) { return __value; }

template <class __T> inline void __copy(__T &__to, const __T &__from) { __to = __from; }
template <class __T, size_t __count> inline void __copy(__T (&__to)[__count], const __T (&__from)[__count]) {
  for (size_t __i = 0; __i < __count; ++__i) ::__culantro::__copy(__to[__i], __from[__i]);
}

/* Two files may hold different kernels under one key, so the linker must merge none of this. */
namespace {

template <class __K, class __T, __T *__object> struct __Registration {
  static const void *const __at;
};
template <class __K, class __T, __T *__object>
__attribute__((__used__)) const void *const __Registration<__K, __T, __object>::__at =
    (const void *)__object;

/* The key of a variable, and that of an instance of a variable template. */
template <unsigned __number, class __T, class... __Arguments>
using __VariableKey = __Key<__number, __List<__Arguments...>, __List<__LayoutOf<__T>>>;

template <unsigned __number, class __T, __T *__object> constexpr __T &__named() {
  typedef __VariableKey<__number, __T, __List<__Value<__T *, __object>>> __K;
  return (void)&__Registration<__K, __T, __object>::__at, *__object;
}

template <unsigned __number, class __Arguments, class... __P> struct __Stub {
  typedef void __Function(typename __Parameter<__P>::__declared...);
  typedef __List<__LayoutOf<typename __Parameter<__P>::__passed>...> __Layouts;

  template <__Function *__stub> static void __launch(__P &...__arguments) {
    ::__culantro::__send(__Registration<__Key<__number, __Arguments, __Layouts>, __Function, __stub>::__at,
                         __Parameter<__P>::__pass(__arguments)...);
  }
};

}  // namespace

/* The device code, and the index in it of each of the image's kernels and then of its variables. */
struct __Code {
  const void *__container;
  size_t __size;
  const size_t *__indices;
};

/* Each list of registrations ends with a null pointer. */
struct __Image {
  const __Code *__code;
  const void *const *const *__kernels;
  const void *const *const *__variables;
  /* Those of the kernels, one string after another. */
  const char *__names;
};

extern "C" __attribute__((__visibility__("hidden"))) const __Image __culantro_image;
extern "C" __attribute__((__visibility__("hidden"))) const unsigned __culantro_architectures[];

static void *__module;

/* The priority puts it before the program's own static constructors, which may launch kernels. */
__attribute__((__constructor__(101))) static void __register() {
  const __Code &__code = *__culantro_image.__code;
  __module = __culantroRegisterModule(__code.__container, __code.__size);
  __culantroRegisterArchitectures(__module, __culantro_architectures);
  const size_t *__index = __code.__indices;
  const char *__name = __culantro_image.__names;
  for (const void *const *const *__entry = __culantro_image.__kernels; *__entry; ++__entry) {
    __culantroRegisterKernel(__module, **__entry, static_cast<unsigned>(*__index++), __name);
    __name += __builtin_strlen(__name) + 1;
  }
  for (const void *const *const *__entry = __culantro_image.__variables; *__entry; ++__entry)
    __culantroRegisterVariable(__module, **__entry, static_cast<unsigned>(*__index++));
}

/* And this comes after the destructors of the program's own static objects. */
__attribute__((__destructor__(101))) static void __unregister() {
  __culantroUnregisterModule(__module);
}

}  // namespace __culantro

#endif

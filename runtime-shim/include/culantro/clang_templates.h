// Two templates that clang knows without a declaration, and that the standard library then uses.
// Only the translator reads the device pass, so they never meet clang's own.
#ifndef __CULANTRO_CLANG_TEMPLATES_H__
#define __CULANTRO_CLANG_TEMPLATES_H__
#if defined(__CUDA_ARCH__) && defined(__clang__)

template <template <class __T, __T...> class __Sequence, class __T, __T __N>
using __make_integer_seq = __Sequence<__T, __integer_pack(__N)...>;

template <size_t __I, class __First, class... __Rest> struct __culantro_element {
  using __type = typename __culantro_element<__I - 1, __Rest...>::__type;
};
template <class __First, class... __Rest> struct __culantro_element<0, __First, __Rest...> {
  using __type = __First;
};
template <size_t __I, class... __Types>
using __type_pack_element = typename __culantro_element<__I, __Types...>::__type;

#endif
#endif

struct __culantro_Unknown {
  template <class... __T> constexpr __culantro_Unknown(const __T &...) {}
  template <class... __T> __culantro_Unknown operator()(__T &&...) const { return {}; }
  operator int() const;
  template <class __T> operator __T *() const { return nullptr; }
};

//! The compiler's builtins that take types. Each is special only before `(`: libraries give the same
//! names to templates of their own.

use super::cursor::Cursor;

/// Those that give a value.
const VALUE_TRAITS: &str = "\
    __array_extent __array_rank __builtin_bit_cast __builtin_va_arg __has_nothrow_assign \
    __has_nothrow_constructor __has_nothrow_copy __has_trivial_assign __has_trivial_constructor \
    __has_trivial_copy __has_trivial_destructor __has_unique_object_representations \
    __has_virtual_destructor __integer_pack __is_abstract __is_aggregate __is_arithmetic \
    __is_array __is_assignable __is_base_of __is_bounded_array __is_class __is_compound __is_const \
    __is_constructible __is_convertible __is_convertible_to __is_destructible __is_empty __is_enum \
    __is_final __is_floating_point __is_function __is_fundamental __is_integral __is_invocable \
    __is_layout_compatible __is_literal_type __is_lvalue_reference __is_member_function_pointer \
    __is_member_object_pointer __is_member_pointer __is_nothrow_assignable \
    __is_nothrow_constructible __is_nothrow_convertible __is_nothrow_destructible \
    __is_nothrow_invocable __is_object __is_pod __is_pointer __is_polymorphic __is_reference \
    __is_rvalue_reference __is_same __is_same_as __is_scalar __is_scoped_enum __is_signed \
    __is_standard_layout __is_trivial __is_trivially_assignable __is_trivially_constructible \
    __is_trivially_copyable __is_trivially_destructible __is_unbounded_array __is_union \
    __is_unsigned __is_void __is_volatile __reference_binds_to_temporary \
    __reference_constructs_from_temporary __reference_converts_from_temporary";

/// Those that give a type.
const TYPE_TRAITS: &str = "\
    __add_lvalue_reference __add_pointer __add_rvalue_reference __bases __decay __direct_bases \
    __remove_all_extents __remove_cv __remove_cvref __remove_extent __remove_pointer \
    __remove_reference __remove_reference_t __typeof__ __underlying_type";

/// The templates that need no declaration. Each gives a type.
pub const BUILTIN_TEMPLATES: [&str; 2] = ["__make_integer_seq", "__type_pack_element"];

impl Cursor<'_> {
    pub fn at_value_trait(&self) -> bool {
        self.at_call_of(VALUE_TRAITS)
    }

    /// GNU's `typeof` is among them.
    pub fn at_type_trait(&self) -> bool {
        self.at_call_of(TYPE_TRAITS) || self.at("typeof") && self.ahead(1).at("(")
    }

    fn at_call_of(&self, names: &str) -> bool {
        let word = self.text();
        word.starts_with("__") && self.ahead(1).at("(") && names.split(' ').any(|name| name == word)
    }
}

//! Rust types that lie in memory as CUDA's do. The compiler checks each size and offset.

use std::collections::BTreeMap;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Source;
use super::names::{Names, hashed, scoped, words};
use crate::interface::{Body, Definition, DefinitionId, Field, Interface, Shape, UNNAMED};
use crate::ir::IntType;

/// CUDA's types that the `half` crate already has.
const HALVES: [(&str, &str); 2] = [("__half", "f16"), ("__nv_bfloat16", "bf16")];

pub struct Mirrors {
    /// By all that makes up a definition, so that files which share one share its mirror.
    names: FxHashMap<String, Ident>,
    written: FxHashSet<Ident>,
    pub items: TokenStream,
}

fn number(value: u64) -> Literal {
    Literal::u64_unsuffixed(value)
}

fn integer(int: IntType) -> Ident {
    format_ident!("{}{}", if int.is_signed { 'i' } else { 'u' }, int.bits)
}

/// Whether a value of this shape borrows buffers.
pub fn borrows(interface: &Interface, shape: &Shape) -> bool {
    interface.holds(shape, &|inner| matches!(inner, Shape::Pointer { .. }))
}

/// A text that two definitions share only if they, and all that they lead to, are alike.
pub fn fingerprint(interface: &Interface, root: DefinitionId) -> String {
    let (mut reached, mut text, mut next) = (vec![root], String::new(), 0);
    while let Some(&id) = reached.get(next) {
        let Definition { cuda_name, size, align, body, default, .. } = &interface.definitions[id];
        text += &format!("{cuda_name} {size} {align} {default:?}");
        if let Body::Enum(..) = body {
            text += &format!("{body:?}");
        }
        for Field { name, offset, shape, .. } in interface.definitions[id].fields() {
            let mut spelled = format!("{shape:?}");
            if let Some(inner) = shape.definition() {
                reached.extend((!reached.contains(&inner)).then_some(inner));
                spelled = spelled.replace(
                    &format!("{inner:?}"),
                    &format!("{:?}", reached.iter().position(|&it| it == inner)),
                );
            }
            text += &format!(" {name} {offset} {spelled}");
        }
        next += 1;
    }
    text
}

/// For a definition that has no name of its own, a field of that type.
fn holder(interface: &Interface, id: DefinitionId) -> Option<String> {
    let fields = interface.definitions.iter().flat_map(|(_, it)| it.fields());
    let holding = fields.filter(|field| field.shape.definition() == Some(id));
    let names = holding.map(|field| format!("{} {}", field.owner, label(interface, field)));
    names.min().filter(|_| interface.definitions[id].name == UNNAMED)
}

/// A field's name or, for an anonymous union or struct, one made of its own first field's.
fn label(interface: &Interface, field: &Field) -> String {
    let inner = field.shape.definition().filter(|_| field.name.is_empty());
    match inner.and_then(|id| interface.definitions[id].fields().first()) {
        Some(first) => format!("members {}", label(interface, first)),
        None => field.name.clone(),
    }
}

/// The names for a class's fields or an enum's constants, from each one's own and a longer one.
/// `_x` would be `x`, unless that is another's own name.
fn member_names(names: &mut Names, members: &[(&str, String)]) -> Vec<Ident> {
    let list = |(own, longer): &(&str, String)| {
        let plain = own.trim_matches('_');
        let yields = plain != *own && members.iter().any(|other| other.0 == plain);
        let first = if yields { format!("{own} underscored") } else { own.to_string() };
        vec![first, longer.clone(), hashed(own, longer)]
    };
    let given = names.assign(&members.iter().map(list).collect::<Vec<_>>());
    given
        .into_iter()
        .zip(members)
        .map(|(it, (own, _))| it.unwrap_or_else(|| names.claim(own)))
        .collect()
}

/// What C++ makes of `T()`.
fn default(name: &Ident, generics: &TokenStream, bytes: &[u8]) -> TokenStream {
    let (length, literal) = (number(bytes.len() as u64), Literal::byte_string(bytes));
    let body = match bytes {
        [] => quote!(unsafe { ::core::mem::zeroed() }),
        _ => quote! {
            let mut value = ::core::mem::MaybeUninit::<Self>::zeroed();
            unsafe {
                value.as_mut_ptr().cast::<[u8; #length]>().write(*#literal);
                value.assume_init()
            }
        },
    };
    quote!(impl ::core::default::Default for #name #generics { fn default() -> Self { #body } })
}

impl Mirrors {
    pub fn new(sources: &[Source]) -> Self {
        let mut lists = BTreeMap::<String, Vec<String>>::new();
        for source @ Source { interface, .. } in sources {
            for (id, Definition { name, cuda_name, .. }) in interface.definitions.iter() {
                let key = fingerprint(interface, id);
                let list = vec![
                    name.clone(),
                    holder(interface, id).unwrap_or_else(|| scoped(cuda_name)),
                    format!("{} {}", source.label(sources), words(cuda_name)),
                    hashed(name, &key),
                ];
                // Whichever file came first, a definition that several share gets the same name.
                if lists.get(&key).is_none_or(|known| list < *known) {
                    lists.insert(key, list);
                }
            }
        }
        let (keys, lists): (Vec<_>, Vec<_>) = lists.into_iter().unzip();
        let mut names = Names::default();
        let given = names.assign(&lists).into_iter().zip(&lists);
        let given = given.map(|(name, list)| name.unwrap_or_else(|| names.claim(&list[0])));
        let (written, items) = Default::default();
        Self { names: keys.into_iter().zip(given).collect(), written, items }
    }

    /// The Rust type of a shape, whose pointers borrow for `lifetime`.
    pub fn rust_type(
        &mut self,
        interface: &Interface,
        shape: &Shape,
        lifetime: &TokenStream,
    ) -> TokenStream {
        match shape {
            Shape::Void => quote!(::core::ffi::c_void),
            Shape::Bool => quote!(bool),
            Shape::Size => quote!(usize),
            Shape::Float => quote!(f32),
            Shape::Double => quote!(f64),
            Shape::Int(int) => quote::ToTokens::into_token_stream(integer(*int)),
            Shape::Array(element, length) => {
                let (element, length) =
                    (self.rust_type(interface, element, lifetime), number(*length));
                quote!([#element; #length])
            }
            Shape::Pointer { pointee, is_const } => {
                let (pointer, pointee) = (
                    if *is_const { quote!(Ptr) } else { quote!(PtrMut) },
                    self.rust_type(interface, pointee, lifetime),
                );
                quote!(::culantro_runtime::#pointer<#lifetime, #pointee>)
            }
            Shape::Defined(id) => {
                if let Some((_, half)) =
                    HALVES.iter().find(|row| row.0 == interface.definitions[*id].cuda_name)
                {
                    let half = format_ident!("{half}");
                    return quote!(::culantro_runtime::half::#half);
                }
                let name = self.mirror(interface, *id);
                if borrows(interface, shape) { quote!(#name<#lifetime>) } else { quote!(#name) }
            }
        }
    }

    fn mirror(&mut self, interface: &Interface, id: DefinitionId) -> Ident {
        let name = self.names[&fingerprint(interface, id)].clone();
        if !self.written.insert(name.clone()) {
            return name;
        }
        let definition = &interface.definitions[id];
        let (own, elided) = if borrows(interface, &Shape::Defined(id)) {
            (quote!(<'a>), quote!(<'_>))
        } else {
            Default::default()
        };
        let (declaration, offsets) = match &definition.body {
            Body::Enum(int, enumerators) => (enumeration(&name, *int, enumerators), Vec::new()),
            _ => self.record(interface, id, &name, &own),
        };
        let (about, size, align) = (
            format!(" CUDA's `{}`.", definition.cuda_name),
            number(definition.size),
            number(definition.align),
        );
        let offsets = offsets.iter().map(|(field, offset)| quote!(let _: [(); #offset] = [(); ::core::mem::offset_of!(#name, #field)];));
        let default = definition.default.as_ref().map(|bytes| default(&name, &elided, bytes));
        self.items.extend(quote! {
            #[doc = #about]
            #[allow(dead_code, nonstandard_style, clippy::upper_case_acronyms, clippy::type_complexity)]
            #declaration
            #default
            unsafe impl ::culantro_runtime::Element for #name #elided {}
            const _: () = {
                let _: [(); #size] = [(); ::core::mem::size_of::<#name #elided>()];
                let _: [(); #align] = [(); ::core::mem::align_of::<#name #elided>()];
                #(#offsets)*
            };
        });
        name
    }

    /// A struct or a union, and the offset of each field.
    fn record(
        &mut self,
        interface: &Interface,
        id: DefinitionId,
        name: &Ident,
        generics: &TokenStream,
    ) -> (TokenStream, Vec<(Ident, Literal)>) {
        let definition = &interface.definitions[id];
        let is_union = matches!(definition.body, Body::Union(_));
        let is_packed = definition
            .fields()
            .iter()
            .any(|it| it.align > definition.align || !it.offset.is_multiple_of(it.align));
        let (mut names, mut fields, mut offsets, mut end) =
            (Names::default(), Vec::new(), Vec::new(), 0u64);
        let padding = |names: &mut Names, size: u64| {
            let (name, size) = (names.claim("padding"), number(size));
            quote!(#[doc = " Bytes that no field of Rust's stands for."] pub #name: [u8; #size])
        };
        // Rust cannot pack a type that has an alignment of its own.
        let can_hold = |field: &&Field| {
            !is_packed
                || !interface.holds(&field.shape, &|inner| matches!(inner, Shape::Defined(_)))
        };
        let held: Vec<_> = definition.fields().iter().filter(can_hold).collect();
        let members = held.iter().map(|field| match &*field.name {
            "" => ("members", label(interface, field)),
            own => (own, format!("{} {own}", words(&field.owner))),
        });
        let idents = member_names(&mut names, &members.collect::<Vec<_>>());
        // Rust does not copy the gaps that it leaves itself, so none may hold a value.
        let hides_values = definition.has_bit_fields || held.len() < definition.fields().len();
        let aligned =
            |end: u64, align| if hides_values { end } else { end.next_multiple_of(align) };
        let mut is_borrowing = false;
        for (field, ident) in held.into_iter().zip(idents) {
            if !is_union && field.offset != aligned(end, field.align.min(definition.align)) {
                fields.push(padding(&mut names, field.offset - end));
            }
            let ty = self.rust_type(interface, &field.shape, &quote!('a));
            let about = match &*field.name {
                "" => " An anonymous union or struct.".into(),
                name => format!(" `{name}`"),
            };
            fields.push(quote!(#[doc = #about] pub #ident: #ty));
            offsets.push((ident, number(field.offset)));
            is_borrowing |= borrows(interface, &field.shape);
            end = end.max(field.offset + field.size);
        }
        if aligned(end, definition.align) != definition.size {
            fields.push(padding(&mut names, definition.size - if is_union { 0 } else { end }));
        }
        if !is_borrowing && !generics.is_empty() {
            let marker = names.claim("borrows");
            fields.push(quote!(#[doc = " Its padding holds pointers."] pub #marker: ::core::marker::PhantomData<&'a ()>));
        }
        let natural = definition.fields().iter().map(|field| field.align).max().unwrap_or(1);
        let align = number(definition.align);
        let representation = match natural.cmp(&definition.align) {
            _ if is_packed => quote!(#[repr(C, packed(#align))]),
            std::cmp::Ordering::Less => quote!(#[repr(C, align(#align))]),
            _ => quote!(#[repr(C)]),
        };
        let is_unprintable = |inner: &Shape| matches!(inner, Shape::Defined(id) if matches!(interface.definitions[*id].body, Body::Union(_)));
        let derived = match interface.holds(&Shape::Defined(id), &is_unprintable) {
            true => quote!(Clone, Copy),
            false if generics.is_empty() => quote!(Clone, Copy, Debug, PartialEq),
            false => quote!(Clone, Copy, Debug),
        };
        let keyword = if is_union { quote!(union) } else { quote!(struct) };
        (
            quote!(#[derive(#derived)] #representation pub #keyword #name #generics { #(#fields,)* }),
            offsets,
        )
    }
}

/// A struct with constants, since a kernel may leave any number in an enum.
fn enumeration(name: &Ident, int: IntType, enumerators: &[(String, i128)]) -> TokenStream {
    let members: Vec<_> = enumerators.iter().map(|(own, _)| (&**own, own.clone())).collect();
    let (ty, names) = (integer(int), member_names(&mut Names::default(), &members));
    let constants = enumerators.iter().zip(names).map(|((cuda_name, value), constant)| {
        let (about, value) = (format!(" `{cuda_name}`"), Literal::i128_unsuffixed(*value));
        quote!(#[doc = #about] pub const #constant: Self = Self { value: #value };)
    });
    quote! {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct #name {
            #[doc = " Its number."]
            pub value: #ty,
        }
        #[allow(dead_code, nonstandard_style)]
        impl #name { #(#constants)* }
    }
}

//! Types, declarations and the definitions of records.

use super::{LINE_WIDTH, Printer, aligned, wrap};
use crate::ir::*;
use crate::lower::{ALIASING_PREFIX, SOFT_DOUBLE};
use std::collections::BTreeSet;

/// Where a type stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Object,
    Pointee,
    CastPointee,
}

impl Printer<'_> {
    /// A definition of each record, and of each number's type that may alias.
    pub fn type_definitions(&self) -> Vec<String> {
        let types = self.module.live_types();
        let pointees = types.iter().filter_map(|ty| self.module.pointer(*ty));
        let pointees = pointees.map(|pointer| self.module.innermost_element(pointer.pointee));
        let numbers: BTreeSet<&str> = pointees
            .filter(|ty| self.is_aliasing_number(*ty, Use::CastPointee))
            .map(|ty| self.short_name(ty))
            .collect();
        let numbers = numbers
            .iter()
            .map(|it| format!("typedef {it} __attribute__((may_alias)) {ALIASING_PREFIX}{it};\n"));
        let has_soft_double = types.iter().any(|ty| self.is_soft_double(*ty));
        let soft_double = has_soft_double.then(|| format!("typedef ulong {SOFT_DOUBLE};\n"));
        (soft_double.into_iter().chain(numbers))
            .chain(types.iter().filter_map(|ty| Some(self.record(*ty, self.module.record(*ty)?))))
            .collect()
    }

    pub fn is_soft_double(&self, ty: TypeId) -> bool {
        self.program.arithmetic.stores_doubles_as_bits && self.module.types[ty] == Type::Double
    }

    fn short_name(&self, ty: TypeId) -> &str {
        if self.is_soft_double(ty) { SOFT_DOUBLE } else { self.module.short_name(ty) }
    }

    fn is_aliasing_number(&self, ty: TypeId, usage: Use) -> bool {
        let is_covered = match usage {
            Use::Object => false,
            Use::Pointee => self.program.aliasing.covers(self.module, ty),
            Use::CastPointee => self.program.aliasing.covers_casts_to(self.module, ty),
        };
        is_covered && self.module.record(ty).is_none()
    }

    fn record(&self, ty: TypeId, record: &Record) -> String {
        let (keyword, name) = (if record.is_union { "union" } else { "struct" }, &record.name);
        let heading = if record.cpp_name == *name {
            String::new()
        } else {
            self.cpp_comment(&record.cpp_name)
        };
        if record.size == 0 {
            return format!("{heading}typedef {keyword} {name} {name};\n");
        }
        let fields =
            record.fields.iter().map(|Field { name, ty, is_volatile, declarator, .. }| {
                let (is_volatile, declarator) = (*is_volatile, declarator.clone());
                self.variable(&Local { is_volatile, declarator, ..Local::new(name, *ty) }) + ";"
            });

        let fields: Vec<String> =
            fields.chain(self.program.extra_members.get(&ty).cloned()).collect();
        let start = format!("typedef {keyword}{} {{", self.attributes(ty, record));
        let flat = format!("{start} {} }} {name};", fields.join(" "));
        let mut out = heading;
        if wrap::flat_width(&flat) <= LINE_WIDTH {
            wrap::line(0, &flat, &mut out);
            return out;
        }
        wrap::line(0, &start, &mut out);
        fields.iter().for_each(|it| wrap::line(1, it, &mut out));
        out + &format!("}} {name};\n")
    }

    fn attributes(&self, ty: TypeId, record: &Record) -> String {
        let is_packed = self.module.is_packed(record);
        let natural =
            record.fields.iter().filter(|_| !is_packed).map(|it| self.module.align_of(it.ty)).max();
        let attributes = [
            is_packed.then(|| "packed".to_owned()),
            (record.align > natural.unwrap_or(1)).then(|| format!("aligned({})", record.align)),
            self.program.aliasing.covers(self.module, ty).then(|| "may_alias".to_owned()),
        ];
        let attributes: Vec<String> = attributes.into_iter().flatten().collect();
        if attributes.is_empty() {
            String::new()
        } else {
            format!(" __attribute__(({}))", attributes.join(", "))
        }
    }

    pub fn variable(&self, local: &Local) -> String {
        let qualifiers = match local.promise {
            _ if local.is_volatile => "volatile ",
            Some(Promise::Const) => "const ",
            Some(Promise::Restrict) => "restrict ",
            _ => "",
        };
        let (mut ty, mut inner) = match self.module.types[local.ty] {
            Type::Array { element, .. } if local.is_per_thread => {
                (element, format!("{}[CULANTRO_SLOTS]", local.name))
            }
            _ => (local.ty, local.name.clone()),
        };
        let mut lengths = Vec::new();
        for formula in local.declarator.iter().flat_map(|it| it.lengths.chunks(1)) {
            let Type::Array { element, length: length @ 1.. } = self.module.types[ty] else {
                break;
            };
            let written = self.written(formula, length.into());
            lengths.push(wrap::enclosed('[', &written.unwrap_or(length.to_string()), ']'));
            ty = element;
        }
        inner.extend(
            lengths.into_iter().reduce(|all, it| self.joined(all, &it)).map(|it| self.group(it)),
        );
        let (text, attribute) =
            (self.declarator(ty, qualifiers, &inner, Use::Object), aligned(local.align));
        match attribute.strip_prefix(' ') {
            Some(attribute) => self.group(self.spaced(text, attribute)),
            None => text,
        }
    }

    pub fn declaration(&self, ty: TypeId, name: &str) -> String {
        self.declarator(ty, "", name, Use::Object)
    }

    pub fn type_name(&self, ty: TypeId) -> String {
        self.declarator(
            ty,
            "",
            "",
            if self.module.pointer(ty).is_some() { Use::CastPointee } else { Use::Object },
        )
    }

    /// What a pointer to global memory points to, without that space.
    pub fn pointee_name(&self, pointer: PointerType) -> String {
        self.declarator(
            pointer.pointee,
            &qualifiers(PointerType { space: Space::Private, ..pointer }),
            "",
            Use::Pointee,
        )
    }

    /// Declares `inner` to have a type, which `qualifiers` qualify.
    fn declarator(&self, ty: TypeId, qualifiers: &str, inner: &str, usage: Use) -> String {
        match self.module.types[ty] {
            Type::Pointer(pointer) => {
                let inner = format!("*{qualifiers}{inner}");
                self.declarator(
                    pointer.pointee,
                    &self::qualifiers(pointer),
                    inner.trim_end(),
                    if usage == Use::Object { Use::Pointee } else { usage },
                )
            }
            Type::Array { element, length } => {
                let inner =
                    if inner.starts_with('*') { format!("({inner})") } else { inner.to_owned() };
                let length = match length {
                    // An array of no length is only ever pointed to.
                    0 => String::new(),

                    _ => length.to_string(),
                };
                self.declarator(element, qualifiers, &format!("{inner}[{length}]"), usage)
            }
            _ => {
                let prefix = if self.is_aliasing_number(ty, usage) { ALIASING_PREFIX } else { "" };
                format!("{qualifiers}{prefix}{} {inner}", self.short_name(ty)).trim_end().to_owned()
            }
        }
    }
}

fn qualifiers(pointer: PointerType) -> String {
    let words = [
        (pointer.space != Space::Private).then_some(pointer.space.name()),
        (pointer.is_const && pointer.space != Space::Constant).then_some("const"),
        pointer.is_volatile.then_some("volatile"),
    ];
    words.into_iter().flatten().map(|word| format!("{word} ")).collect()
}

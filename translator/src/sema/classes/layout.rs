//! Lays classes out as the host compiler does, by the Itanium C++ ABI, and fills in their records.

use std::rc::Rc;

use super::{ClassId, Field, Located, SpecialMember};
use crate::front::item::ItemKind;
use crate::front::token::Pos;
use crate::ir;
use crate::sema::Sema;
use crate::sema::error::{Result, fatal, unsupported};
use crate::sema::limits::MEMBERS;
use crate::sema::types::Ty;

/// Empty subobjects further into a class than this cannot collide with anything we place.
const EMPTY_SUBOBJECT_HORIZON: u64 = 256;

#[derive(Clone, Default)]
pub(in crate::sema) struct Layout {
    pub size: u64,
    pub align: u64,
    /// The size less the virtual bases, and the tail padding that a derived class may use.
    pub data_size: u64,
    pub is_empty: bool,
    /// It starts with a virtual pointer that no base provides, unless a virtual one.
    pub has_own_vptr: bool,
    /// That of a virtual base says nothing.
    pub bases: Vec<Slot>,
    pub fields: Vec<Slot>,
    /// Where they lie in a complete object.
    pub virtual_bases: Vec<Located>,
    /// It has some, or one of its fields does.
    pub holds_virtual_bases: bool,
    /// The virtual base that shares its virtual pointer, where no other class has a claim on it.
    virtual_primary: Option<ClassId>,
    /// Two empty objects of one class may not share an address.
    empty_subobjects: Vec<Located>,
    /// Its alignment and its empty subobjects without the virtual bases.
    base_align: u64,
    base_empty_subobjects: Vec<Located>,
    is_pod: bool,
    /// How many fields and bases it has, with their own.
    members: u64,
}

#[derive(Clone, Copy, Default)]
pub(in crate::sema) struct Slot {
    pub offset: u64,
    /// Its field in the record. What takes no room has none.
    pub index: Option<usize>,
    pub bits: Option<BitField>,
    pub align: u64,
    /// The attribute `packed` lowers its alignment.
    pub is_packed: bool,
}

/// A run of bits within an array of bytes.
#[derive(Clone, Copy, Debug)]
pub(in crate::sema) struct BitField {
    pub first: u64,
    pub width: u64,
}

/// A part of a class that is placed as a whole.
#[derive(Clone, Copy, PartialEq)]
enum Component {
    /// The virtual pointer of the class itself.
    Own,
    /// A direct base that is not virtual, by its index.
    Base(usize),
    Virtual(ClassId),
}

/// A virtual base that is only a virtual pointer, and shares that of a class within a component.
#[derive(Clone, Copy)]
struct Claim {
    base: ClassId,
    by: Component,
    offset: u64,
}

#[derive(Default)]
struct Builder {
    claims: Vec<Claim>,
    /// The empty subobjects of the virtual bases that are claimed.
    claimed_empties: Vec<Located>,
    layout: Layout,
    fields: Vec<ir::Field>,
    /// The first bit that nothing holds.
    end: u64,
    is_union: bool,
    is_packed: bool,
    pack: Option<u64>,
    /// The record's field that holds the bit-fields just before `end`.
    open_bits: Option<usize>,
}

impl Builder {
    fn cap(&self, align: u64) -> u64 {
        self.pack.map_or(align, |pack| align.min(pack))
    }

    fn next_byte(&self) -> u64 {
        if self.is_union { 0 } else { self.end.div_ceil(8) }
    }

    /// Takes the first aligned offset at which no two empty objects of one class coincide.
    fn place(&mut self, inner: Option<&Layout>, size: u64, align: u64, may_overlap: bool) -> u64 {
        self.layout.members += 1 + inner.map_or(0, |inner| inner.members);
        let empties = inner.map_or(&[][..], |inner| &inner.empty_subobjects);
        let is_free = |offset: &u64| {
            self.is_union
                || !empties.iter().any(|&(class, at)| {
                    self.layout.empty_subobjects.contains(&(class, offset + at))
                })
        };
        let is_empty = may_overlap && inner.is_some_and(|inner| inner.is_empty);
        let first = self.next_byte().next_multiple_of(align);
        let mut offsets =
            is_empty.then_some(0).into_iter().chain((first..).step_by(align as usize));
        let offset = offsets.find(is_free).unwrap_or(first);
        let placed = empties.iter().map(|&(class, at)| (class, offset + at));
        self.layout.empty_subobjects.extend(placed.filter(|&(_, at)| at < EMPTY_SUBOBJECT_HORIZON));
        let used = inner.filter(|_| may_overlap && !is_empty).map_or(size, |inner| inner.data_size);
        if !is_empty {
            self.end = self.end.max((offset + used) * 8);
            self.open_bits = None;
        }
        self.layout.size = self.layout.size.max(offset + used);
        self.layout.align = self.layout.align.max(align);
        offset
    }

    fn add_field(&mut self, name: &str, ty: ir::TypeId, offset: u64, is_volatile: bool) -> usize {
        self.fields.push(ir::Field { is_volatile, ..ir::Field::new(name, ty, offset) });
        self.fields.len() - 1
    }
}

impl Sema<'_> {
    pub(in crate::sema) fn record_of(&mut self, class: ClassId) -> ir::RecordId {
        if let Some(record) = self.classes[class].known.record {
            return record;
        }
        let is_union = self.is_union(class);
        let is_library = self.is_library(self.classes[class].pos);
        let record = ir::Record { is_union, is_library, align: 1, ..<_>::default() };
        *self.classes[class].known.record.insert(self.module.records.add(record))
    }

    /// Names the records last, when every `typedef struct {} Name` has been seen.
    pub(in crate::sema) fn name_records(&mut self) {
        for class in self.classes.handles() {
            if let Some(record) = self.classes[class].known.record {
                self.module.records[record].name = self.class_identifier(class);
                self.module.records[record].cpp_name = self.spell_class(class);
            }
        }
    }

    pub(in crate::sema) fn short_name(&self, class: ClassId) -> &str {
        match &*self.classes[class].name {
            _ if self.classes[class].call_operator.is_some() => "Lambda",
            "" => "Unnamed",
            name => name,
        }
    }

    pub(in crate::sema) fn layout(&mut self, class: ClassId, pos: Pos) -> Result<Rc<Layout>> {
        if let Some(known) = &self.classes[class].known.layout {
            return Ok(known.clone());
        }
        let scope = self.require_definition(class, pos)?.scope;
        if std::mem::replace(&mut self.classes[class].known.is_being_laid_out, true) {
            return fatal(pos, format!("`{}` contains itself", self.spell_class(class)));
        }
        let built = self.instantiating(pos, scope, |sema| sema.lay_out(class));
        self.classes[class].known.is_being_laid_out = false;
        let Builder { layout, fields, .. } = built?;
        let (record, is_in_header) =
            (self.record_of(class), self.unit.tokens[self.classes[class].pos].file != 0);
        let record = &mut self.module.records[record];
        (record.fields, record.size, record.align) = (fields, layout.size, layout.align);
        record.wraps_base = is_in_header && layout.bases.iter().any(|it| it.index == Some(0));
        let layout = self.classes[class].known.layout.insert(Rc::new(layout)).clone();
        self.check_member_assertions(class)?;
        Ok(layout)
    }

    /// `typedef struct {} Name __attribute__((aligned(N)))` aligns the name and not the struct.
    /// That comes to the same if the struct has no other name, and its size need not grow.
    pub(in crate::sema) fn realign(&mut self, ty: Ty, align: u64, pos: Pos) -> Result<bool> {
        let Some(class) = self.class_of(ty).filter(|&class| self.classes[class].name.is_empty())
        else {
            return Ok(false);
        };
        let layout = self.layout(class, pos)?;
        let fits = align > layout.align && layout.size.is_multiple_of(align);
        if fits {
            let record = self.record_of(class);
            self.module.records[record].align = align;
            let layout = Layout { align, base_align: align, ..(*layout).clone() };
            self.classes[class].known.layout = Some(Rc::new(layout));
        }
        Ok(fits)
    }

    fn check_member_assertions(&mut self, class: ClassId) -> Result<()> {
        let definition = self.require_definition(class, self.classes[class].pos)?;
        for item in definition.members.iter() {
            if let ItemKind::StaticAssert(span) = item.kind {
                self.instantiating(item.pos, definition.scope, |sema| {
                    sema.check_assertion(span, definition.scope)
                })?;
            }
        }
        Ok(())
    }

    fn lay_out(&mut self, class: ClassId) -> Result<Builder> {
        let pos = self.classes[class].pos;
        let definition = self.require_definition(class, pos)?;
        let attributes = definition.head().map_or(&[][..], |head| &head.attributes);
        crate::sema::attributes::check_attributes(attributes)?;
        let mut builder = Builder {
            is_union: self.is_union(class),
            is_packed: attributes.iter().any(|attribute| &*attribute.name == "packed"),
            pack: definition.head().and_then(|head| head.pack),
            ..Builder::default()
        };
        builder.layout.align = self.requested_alignment(attributes, definition.scope)?.unwrap_or(1);
        builder.layout.holds_virtual_bases = self.has_virtual_bases(class)?;
        builder.layout.is_pod = self.bases(class)?.is_empty()
            && self.is_aggregate_in_cxx17(class)?
            && !self.provides(class, SpecialMember::CopyAssignment)?
            && !self.provides(class, SpecialMember::Destructor)?;
        self.place_bases(class, &mut builder)?;
        for field in self.fields(class)?.iter() {
            let slot = match field.bit_width {
                Some(width) => self.place_bits(field, width, &mut builder)?,
                None => self.place_field(field, &mut builder)?,
            };
            if let Some(index) = slot.index {
                builder.fields[index].declarator.clone_from(&field.declarator);
            }
            builder.layout.fields.push(slot);
        }
        let layout = &mut builder.layout;
        layout.is_empty = self.is_empty_class(class)?;
        if layout.is_empty {
            layout.empty_subobjects.push((class, 0));
        }
        let used = layout.size.max(builder.end.div_ceil(8));
        (layout.size, layout.base_align) = (used, layout.align);
        layout.base_empty_subobjects.clone_from(&layout.empty_subobjects);
        layout.base_empty_subobjects.retain(|it| !builder.claimed_empties.contains(it));
        self.place_virtual_bases(class, &mut builder)?;
        let layout = &mut builder.layout;
        self.stay_within(MEMBERS, layout.members, pos)?;
        let least = u64::from(builder.fields.is_empty());
        layout.size = layout.size.max(least).next_multiple_of(layout.align);
        layout.data_size = if layout.is_pod { layout.size } else { used };
        Ok(builder)
    }

    /// The first base that has a virtual pointer goes first, and lends it to the class.
    fn place_bases(&mut self, class: ClassId, builder: &mut Builder) -> Result<()> {
        let (bases, pos) = (self.bases(class)?, self.classes[class].pos);
        let mut order = Vec::from_iter((0..bases.len()).filter(|&at| !bases[at].is_virtual));
        let dynamic = order.iter().map(|&at| self.is_dynamic(bases[at].class));
        let dynamic = dynamic.collect::<Result<Vec<_>>>()?;
        builder.claims = self.claims(class)?;
        if let Some(primary) = dynamic.iter().position(|&it| it) {
            order[..=primary].rotate_right(1);
        } else if self.is_dynamic(class)? {
            builder.layout.has_own_vptr = true;
            builder.layout.virtual_primary = self.virtual_primary(class, &builder.claims)?;
            let mut pointer = Layout { size: 8, data_size: 8, base_align: 8, ..Layout::default() };
            if let Some(base) = builder.layout.virtual_primary {
                builder.claims.retain(|it| it.base != base);
                builder.claims.push(Claim { base, by: Component::Own, offset: 0 });
                pointer.base_align = self.layout(base, pos)?.base_align;
            }
            self.place_component(Component::Own, &pointer, builder)?;
            builder.add_field("dynamic_type", self.ir_type(Ty::SIZE), 0, false);
        }
        builder.layout.bases = vec![Slot::default(); bases.len()];
        for at in order {
            let inner = self.layout(bases[at].class, pos)?;
            let offset = self.place_component(Component::Base(at), &inner, builder)?;
            let name = if bases.len() == 1 { "base".to_string() } else { format!("base{at}") };
            let mut index = None;
            if !inner.virtual_bases.is_empty() {
                self.add_bytes(&name, offset, inner.data_size, builder);
            } else if !inner.is_empty {
                let ty = self.class_type(bases[at].class);
                index = Some(builder.add_field(&name, self.ir_type(ty), offset, false));
            }
            builder.layout.bases[at] =
                Slot { offset, index, align: inner.align, ..Slot::default() };
        }
        Ok(())
    }

    fn place_virtual_bases(&mut self, class: ClassId, builder: &mut Builder) -> Result<()> {
        for base in self.walk_virtual_bases(class, true)? {
            if builder.claims.iter().all(|it| it.base != base) {
                let inner = self.layout(base, self.classes[class].pos)?;
                let offset = self.place_component(Component::Virtual(base), &inner, builder)?;
                builder.layout.virtual_bases.push((base, offset));
                if !inner.is_empty {
                    self.add_bytes("virtual_base", offset, inner.data_size, builder);
                }
            }
        }
        Ok(())
    }

    /// Room for a base that is reached by its offset.
    fn add_bytes(&mut self, name: &str, offset: u64, size: u64, builder: &mut Builder) {
        let bytes = self.array_of(Ty::BYTE, Some(size));
        builder.add_field(name, self.ir_type(bytes), offset, false);
    }

    /// Places a base without its virtual bases, but for those that it has a claim on.
    fn place_component(
        &mut self,
        component: Component,
        inner: &Layout,
        builder: &mut Builder,
    ) -> Result<u64> {
        let (mut claimed, mut empties) = (Vec::new(), Vec::new());
        let mut pending = vec![(component, 0)];
        while let Some((holder, start)) = pending.pop() {
            for claim in builder.claims.iter().filter(|it| it.by == holder) {
                let offset = start + claim.offset;
                let layout = self.layout(claim.base, self.classes[claim.base].pos)?;
                empties.extend(layout.base_empty_subobjects.iter().map(|it| (it.0, offset + it.1)));
                claimed.push((claim.base, offset));
                pending.push((Component::Virtual(claim.base), offset));
            }
        }
        let empty_subobjects = [&inner.base_empty_subobjects[..], &empties].concat();
        let base = Layout { empty_subobjects, ..inner.clone() };
        let offset = builder.place(Some(&base), inner.size, builder.cap(inner.base_align), true);
        builder.claimed_empties.extend(empties.iter().map(|it| (it.0, offset + it.1)));
        builder.layout.virtual_bases.extend(claimed.iter().map(|it| (it.0, offset + it.1)));
        builder.layout.holds_virtual_bases |= inner.holds_virtual_bases;
        Ok(offset)
    }

    /// Of the bases that would share their virtual pointer with one virtual base, the first does.
    fn claims(&mut self, class: ClassId) -> Result<Vec<Claim>> {
        if !self.has_virtual_bases(class)? {
            return Ok(Vec::new());
        }
        let (mut claims, mut entered, mut pending) = (Vec::<Claim>::new(), Vec::new(), Vec::new());
        for (at, base) in self.bases(class)?.iter().enumerate().rev() {
            pending.push((*base, Component::Base(at), 0));
        }
        while let Some((base, by, offset)) = pending.pop() {
            if entered.contains(&(base.class, base.is_virtual)) {
                continue;
            }
            entered.push((base.class, base.is_virtual));
            let (by, offset) =
                if base.is_virtual { (Component::Virtual(base.class), 0) } else { (by, offset) };
            let layout = self.layout(base.class, self.classes[class].pos)?;
            if let Some(base) = layout.virtual_primary
                && claims.iter().all(|it| it.base != base)
            {
                claims.push(Claim { base, by, offset });
            }
            for (inner, slot) in self.bases(base.class)?.iter().zip(&layout.bases).rev() {
                pending.push((*inner, by, offset + slot.offset));
            }
        }
        Ok(claims)
    }

    /// The first virtual base that is only a virtual pointer. One that is not claimed goes first.
    fn virtual_primary(&mut self, class: ClassId, claims: &[Claim]) -> Result<Option<ClassId>> {
        let mut candidates = Vec::new();
        for base in self.walk_virtual_bases(class, true)? {
            let layout = self.layout(base, self.classes[class].pos)?;
            if self.is_dynamic(base)?
                && layout.data_size == 8
                && layout.base_empty_subobjects.iter().all(|it| it.1 == 0)
            {
                candidates.push(base);
            }
        }
        Ok(candidates.into_iter().min_by_key(|&base| claims.iter().any(|it| it.base == base)))
    }

    fn place_field(&mut self, field: &Field, builder: &mut Builder) -> Result<Slot> {
        let element = self.innermost_element(field.ty);
        self.check_shareable(field.ty, field.pos)?;
        // A flexible array member has alignment and no size.
        let ty = match self.array(field.ty) {
            Some((element, None)) => self.array_of(element, Some(0)),
            _ => field.ty,
        };
        let (size, natural) = self.size_and_align(ty, field.pos)?;
        let is_packed = (builder.is_packed || field.is_packed) && natural > 1;
        let natural = if builder.is_packed || field.is_packed {
            1
        } else {
            field.type_align.unwrap_or(natural)
        };
        let inner =
            self.class_of(element).map(|class| self.layout(class, field.pos)).transpose()?;
        builder.layout.is_pod &= inner.as_ref().is_none_or(|inner| inner.is_pod)
            && field.initializer.is_none()
            && !field.may_overlap
            && self.reference(ty).is_none();
        let may_overlap = field.may_overlap && ty == element;
        if may_overlap && inner.as_ref().is_some_and(|it| !it.virtual_bases.is_empty()) {
            return unsupported(field.pos, "`no_unique_address` on an object with virtual bases");
        }
        builder.layout.holds_virtual_bases |= inner.iter().any(|it| it.holds_virtual_bases);
        let align = builder.cap(natural.max(field.align.unwrap_or(1)));
        let offset = builder.place(inner.as_deref(), size, align, may_overlap);
        if may_overlap && inner.is_some_and(|inner| inner.is_empty) {
            return Ok(Slot { offset, align, ..Slot::default() });
        }
        let name = if field.name.is_empty() { "members" } else { &field.name };
        let index = builder.add_field(name, self.ir_type(ty), offset, ty.cv.is_volatile);
        Ok(Slot { offset, index: Some(index), bits: None, align, is_packed })
    }

    /// Neighbouring bit-fields share one array of bytes.
    fn place_bits(&mut self, field: &Field, width: u64, builder: &mut Builder) -> Result<Slot> {
        let (size, natural) = self.size_and_align(field.ty, field.pos)?;
        if width > size * 8 || size > 8 || field.align.or(field.type_align).is_some() {
            return unsupported(field.pos, "a bit-field that is aligned, or wider than its type,");
        }
        let is_packed = builder.is_packed || field.is_packed;
        let mut start = if builder.is_union { 0 } else { builder.end };
        let straddles = start % (natural * 8) + width > size * 8;
        if width == 0 || (straddles && !is_packed && builder.pack.is_none()) {
            start = start.next_multiple_of(natural * 8);
        }
        builder.end = builder.end.max(start + width);
        let align = if is_packed && builder.pack.is_none() { 1 } else { builder.cap(natural) };
        if !field.is_padding() || self.abi_has("__culantro_unnamed_bits_align") {
            builder.layout.align =
                builder.layout.align.max(if width == 0 { natural } else { align });
        }
        if field.is_padding() {
            return Ok(Slot::default());
        }
        builder.layout.is_pod &= field.initializer.is_none();
        let index = match builder.open_bits.filter(|_| !builder.is_union) {
            Some(open) => open,
            None => builder.add_field(
                "bits",
                self.ir_type(Ty::BYTE),
                start / 8,
                field.ty.cv.is_volatile,
            ),
        };
        builder.open_bits = Some(index);
        let first = start - builder.fields[index].offset * 8;
        let bytes = self.array_of(Ty::BYTE, Some((first + width).div_ceil(8)));
        builder.fields[index].ty = self.ir_type(bytes);
        Ok(Slot {
            offset: start / 8,
            index: Some(index),
            bits: Some(BitField { first, width }),
            align,
            is_packed: false,
        })
    }
}

//! Resolves a qualified name, segment by segment.

use super::{Entity, LookupKind, ScopeId};
use crate::front::ast::{Name, Segment, Word};
use crate::front::item::{CONVERSION, DESTRUCTOR};
use crate::front::token::Pos;
use crate::front::traits::BUILTIN_TEMPLATES;
use crate::sema::Sema;
use crate::sema::classes::ClassId;
use crate::sema::error::{Result, dependent, fatal, invalid};
use crate::sema::templates::Arg;

pub(in crate::sema) struct Resolved {
    /// A function keeps the template arguments of the last segment for its caller to apply.
    pub entity: Entity,
    /// The class before the last `::`.
    pub naming_class: Option<ClassId>,
    /// What a typedef raises its type's alignment to.
    pub align: Option<u64>,
}

/// The name under which a segment is indexed.
fn indexed_name(segment: &Segment) -> &str {
    match &segment.word {
        Word::Plain(word) => word,
        Word::Destructor => DESTRUCTOR,
        Word::Conversion(_) => CONVERSION,
        Word::Decltype(_) => "decltype",
    }
}

impl Sema<'_> {
    pub(in crate::sema) fn resolve_name(
        &mut self,
        name: &Name,
        scope: ScopeId,
        wanted: LookupKind,
    ) -> Result<Resolved> {
        let start = name.is_global.then_some(Entity::Namespace(self.global));
        self.instantiating_from(name.segments[0].pos, scope, |sema| {
            sema.resolve_segments(start, &name.segments, scope, wanted)
        })
    }

    /// Resolves the name after `.` or `->`, whose first segment may be a member or not.
    pub(in crate::sema) fn resolve_member_name(
        &mut self,
        class: ClassId,
        name: &Name,
        scope: ScopeId,
    ) -> Result<Resolved> {
        let is_member = name.segments.len() == 1
            || self
                .lookup_member(class, indexed_name(&name.segments[0]), LookupKind::Container)?
                .is_some();
        if name.is_global || !is_member {
            return self.resolve_name(name, scope, LookupKind::Anything);
        }
        self.resolve_segments(
            Some(Entity::InjectedClass(class)),
            &name.segments,
            scope,
            LookupKind::Anything,
        )
    }

    fn resolve_segments(
        &mut self,
        start: Option<Entity>,
        segments: &[Segment],
        scope: ScopeId,
        wanted: LookupKind,
    ) -> Result<Resolved> {
        let mut current = start;
        let (mut naming_class, mut align) = (None, None);
        for (index, segment) in segments.iter().enumerate() {
            let wanted = if index + 1 == segments.len() { wanted } else { LookupKind::Container };
            naming_class = current.as_ref().and_then(|container| self.container_class(container));
            let entity;
            (entity, align) = match self.resolve_segment(current, segment, scope, wanted)? {
                Entity::AlignedType(ty, align) => (Entity::Type(ty), Some(align)),
                other => (other, None),
            };
            // The access of a function waits for overload resolution, and that of a field for its object.
            if let (Some(class), Word::Plain(word)) = (naming_class, &segment.word)
                && !matches!(entity, Entity::Functions(_))
            {
                self.check_member_access(class, word, false, segment.pos, scope)?;
            }
            current = Some(self.apply_arguments(entity, segment, scope)?);
        }
        Ok(Resolved { entity: current.expect("a name has a segment"), naming_class, align })
    }

    pub(in crate::sema) fn container_class(&self, container: &Entity) -> Option<ClassId> {
        match *container {
            Entity::InjectedClass(class) => Some(class),
            Entity::Type(ty) => self.class_of(ty),
            _ => None,
        }
    }

    fn resolve_segment(
        &mut self,
        container: Option<Entity>,
        segment: &Segment,
        scope: ScopeId,
        wanted: LookupKind,
    ) -> Result<Entity> {
        let (word, pos) = (indexed_name(segment), segment.pos);
        if let Word::Decltype(expr) = &segment.word {
            return Ok(Entity::Type(self.decltype(expr, scope)?));
        }
        let Some(container) = container else {
            return match self.lookup_unqualified(scope, word, pos, wanted)? {
                Some(Entity::Pack(_, None)) => {
                    invalid(pos, format!("the pack `{word}` must be expanded with `...`"))
                }
                Some(entity) => Ok(entity.element()),
                // Our headers declare these, after the standard headers that use them.
                None if BUILTIN_TEMPLATES.contains(&word) => self.resolve_segment(
                    Some(Entity::Namespace(self.global)),
                    &Segment {
                        pos: Pos(self.unit.tokens.tokens.len() as u32 - 1),
                        ..segment.clone()
                    },
                    scope,
                    wanted,
                ),
                None => match self.predeclared(word) {
                    Some(entity) => Ok(entity),
                    // No argument of a template could change that, so we have missed a declaration.
                    None => fatal(pos, format!("`{word}` is not declared"))
                        .map_err(|error| self.suggest_around(error, word, scope)),
                },
            };
        };
        match self.lookup_qualified(container.clone(), word, pos, wanted)? {
            Some(entity) => Ok(entity),
            None => {
                let fail = if matches!(container, Entity::Namespace(_)) { fatal } else { invalid };
                let owner = match container {
                    Entity::Namespace(namespace) if namespace == self.global => {
                        "the global namespace".to_string()
                    }
                    Entity::Namespace(namespace) => {
                        format!("`{}`", self.spell_prefix(namespace, 0).trim_end_matches(':'))
                    }
                    ref other => {
                        let ty = self.entity_as_type(other.clone(), pos)?;
                        format!("`{}`", self.spell(ty.unqualified()))
                    }
                };
                fail(pos, format!("{owner} has no member `{word}`"))
                    .map_err(|error| self.suggest_within(error, word, &container))
            }
        }
    }

    /// Types that the host compiler knows without a declaration.
    fn predeclared(&mut self, word: &str) -> Option<Entity> {
        use crate::front::ast::Fundamental::{Int128, UnsignedInt128};
        use crate::sema::types::{Ty, TypeKind};
        Some(Entity::Type(match word {
            "__int128_t" => Ty::of(Int128),
            "__uint128_t" => Ty::of(UnsignedInt128),
            "__builtin_va_list" => self.intern(TypeKind::Unsupported("va_list", Ty::VOID)),
            _ => {
                let extended = [
                    "_Float16",
                    "_Float32",
                    "_Float64",
                    "_Float128",
                    "_Float32x",
                    "_Float64x",
                    "__bf16",
                ];
                self.intern(TypeKind::Unsupported(
                    extended.into_iter().find(|name| *name == word)?,
                    Ty::VOID,
                ))
            }
        }))
    }

    pub(in crate::sema) fn lookup_qualified(
        &mut self,
        container: Entity,
        name: &str,
        pos: Pos,
        wanted: LookupKind,
    ) -> Result<Option<Entity>> {
        if let Some(class) = self.container_class(&container) {
            return self.lookup_member(class, name, wanted);
        }
        match container {
            Entity::Namespace(namespace) => self.lookup_in_namespace(namespace, name, pos, wanted),
            Entity::Type(ty) if self.is_dependent(ty) => dependent(pos),
            Entity::Type(ty) => {
                self.enum_of(ty).map_or(Ok(None), |id| self.enumerator_named(id, name))
            }
            _ => invalid(pos, "expected a class, an enum or a namespace before `::`"),
        }
    }

    fn apply_arguments(
        &mut self,
        entity: Entity,
        segment: &Segment,
        scope: ScopeId,
    ) -> Result<Entity> {
        let Some(arguments) = &segment.arguments else { return Ok(entity) };
        let template = match entity {
            Entity::Functions(_) => return Ok(entity),
            Entity::Template(template) => Some(Arg::Template(template)),
            Entity::TemplateParam(pos) => Some(Arg::TemplateParam(pos)),
            Entity::InjectedClass(class) => {
                self.classes[class].template.as_ref().map(|(id, _)| Arg::Template(*id))
            }
            Entity::ValueParam(_) => return dependent(segment.pos),
            _ => None,
        };
        let Some(template) = template else {
            return invalid(segment.pos, format!("`{}` is not a template", indexed_name(segment)));
        };
        let arguments = self.resolve_arguments_for(Some(&template), arguments, scope)?;
        self.specialize(template, arguments, segment.pos)
    }
}

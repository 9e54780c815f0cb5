//! Class, alias and variable templates, and the binding of any template's parameters.
//!
//! Nothing is ever substituted into. To instantiate is to resolve the template's own syntax in a
//! scope that binds its parameters to the arguments. To get a *pattern*, from which arguments are
//! deduced, is to resolve it in a scope that binds them to placeholders.

mod arguments;
pub(super) mod constants;
mod constraints;
mod deduce;
mod specializations;
mod subsumption;
mod terms;

use std::rc::Rc;

use rustc_hash::FxHashMap;

pub(super) use deduce::Deduction;
pub(super) use subsumption::Constrained;
pub(super) use terms::TermResolver;

use super::Sema;
use super::error::{Result, dependent, invalid};
use super::names::{Entity, ScopeId, ScopedItem, is_specialization};
use super::types::{Ty, TypeKind};
use crate::arena::Handle;
use crate::front::item::{Item, ItemKind, TemplateParameter, TemplateParameterKind};
use crate::front::token::{Pos, Symbol};

pub(super) type TemplateId = Handle<Template>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Arg {
    Type(Ty),
    /// An integer, an enumerator, a null pointer, a function's address, or one of [`constants`].
    Value(i128, Ty),
    Template(TemplateId),
    /// The name of a function, and its own arguments, until a parameter's type says which it is.
    Functions(Rc<[super::functions::DeclId]>, Option<Vec<Arg>>),
    /// All the arguments of a pack parameter.
    Pack(Rc<[Arg]>),

    // The rest occur only in patterns.
    ValueParam(Pos),
    TemplateParam(Pos),
    Expansion(Rc<Arg>),
    /// A dependent value from which nothing can be deduced.
    Opaque,
}

impl Arg {
    /// Stands for the parameter behind an opaque value.
    pub const OPAQUE_PARAM: Pos = Pos(u32::MAX);

    /// Puts the elements of each pack in its place.
    pub fn flatten(arguments: &[Self]) -> Vec<Self> {
        let elements = |argument: &Self| match argument {
            Self::Pack(elements) => elements.to_vec(),
            other => vec![other.clone()],
        };
        arguments.iter().flat_map(elements).collect()
    }
}

pub(super) struct Template {
    pub name: Symbol,
    pub scope: ScopeId,
    /// Its first declaration.
    item: Rc<Item>,
    declarations: Option<Rc<Declarations>>,
    /// By the arguments as they were written, and by the full list.
    instances: FxHashMap<Vec<Arg>, Entity>,
}

struct Declarations {
    /// Any of these may give a default argument, and one the definition.
    primary: Vec<ScopedItem>,
    /// How many of those are replaced by later ones, which hold for one instance of a class around it.
    replaced: usize,
    specializations: Vec<specializations::Specialization>,
}

/// The name under which a scope notes that it binds template parameters.
const TEMPLATE_MARK: &str = "template";

/// The name under which a scope notes that a pack, though it be empty, holds types.
fn type_pack_mark(name: &str) -> String {
    format!("typename... {name}")
}

/// The name under which a scope lists a pack of which only some elements are expansions.
fn mixed_pack_mark(name: &str) -> String {
    format!("{name}, ...")
}

impl Sema<'_> {
    /// The template that `item` declares, or declares again.
    pub(super) fn template_named(&mut self, scope: ScopeId, item: &Rc<Item>) -> TemplateId {
        *self.template_ids.entry((scope, item.name.clone())).or_insert_with(|| {
            let (name, item) = (item.name.clone(), item.clone());
            self.templates.add(Template {
                name,
                scope,
                item,
                declarations: None,
                instances: FxHashMap::default(),
            })
        })
    }

    pub(super) fn is_variable_template(&self, template: TemplateId) -> bool {
        matches!(self.templates[template].item.kind, ItemKind::Variable(_) | ItemKind::Concept(_))
    }

    pub(super) fn template_item(&self, template: TemplateId) -> &Rc<Item> {
        &self.templates[template].item
    }

    fn template_declarations(&mut self, template: TemplateId) -> Result<Rc<Declarations>> {
        if let Some(known) = &self.templates[template].declarations {
            return Ok(known.clone());
        }
        let Template { scope, ref name, ref item, .. } = self.templates[template];
        let (name, kind) = (name.clone(), std::mem::discriminant(&item.kind));
        let mut all = self.declarations_of(scope, &name)?;
        all.retain(|declaration| std::mem::discriminant(&declaration.item.kind) == kind);
        self.unit.check_specializations(&name)?;
        let (mut specializations, mut primary): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|it| is_specialization(&it.item));
        primary.sort_by_key(|it| it.item.is_explicit_specialization());
        let replaced = primary.iter().position(|it| it.item.is_explicit_specialization());
        specializations.retain(|it| replaced.is_none() || it.item.is_explicit_specialization());
        let specializations =
            specializations.into_iter().map(specializations::Specialization::new).collect();
        let declarations =
            Rc::new(Declarations { primary, replaced: replaced.unwrap_or(0), specializations });
        self.templates[template].declarations = Some(declarations.clone());
        Ok(declarations)
    }

    /// Whether the code of a scope belongs to a template.
    pub(super) fn is_templated(&self, scope: ScopeId) -> bool {
        self.bound_in_chain(scope, TEMPLATE_MARK).is_some()
    }

    /// Resolves something of `scope` at `pos`, which may instantiate templates there.
    pub(super) fn instantiating_from<T>(
        &mut self,
        pos: Pos,
        scope: ScopeId,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.instantiation_point;
        if !self.is_templated(scope) {
            self.instantiation_point = Some(pos);
        }
        let result = work(self);
        self.instantiation_point = outer;
        result
    }

    /// Fails, within a substitution, for a namespace's class that is defined only after the code that asks.
    pub(super) fn check_already_defined(&mut self, ty: Ty, pos: Pos) -> Result<()> {
        let (Some(class), Some(point), Some(_)) = (
            self.class_of(self.innermost_element(ty)),
            self.instantiation_point,
            self.substitution,
        ) else {
            return Ok(());
        };
        let class = &self.classes[class];
        if class.template.is_none() && self.is_namespace(class.parent) && class.pos > point {
            return invalid(pos, format!("`{}` is not yet defined", class.name));
        }
        Ok(())
    }

    pub(super) fn is_type_pack(&self, name: &str, scope: ScopeId) -> bool {
        self.bound_in_chain(scope, &type_pack_mark(name)).is_some()
    }

    pub(super) fn placeholder_argument(&mut self, parameter: &TemplateParameter) -> Arg {
        let one = match parameter.kind {
            TemplateParameterKind::Type => Arg::Type(self.intern(TypeKind::Param(parameter.pos))),
            TemplateParameterKind::Value(_) => Arg::ValueParam(parameter.pos),
            TemplateParameterKind::Template => Arg::TemplateParam(parameter.pos),
        };
        if parameter.is_pack { Arg::Pack(Rc::new([Arg::Expansion(Rc::new(one))])) } else { one }
    }

    pub(super) fn bind_placeholders(&mut self, scope: ScopeId, parameters: &[TemplateParameter]) {
        for parameter in parameters {
            let placeholder = self.placeholder_argument(parameter);
            self.bind_argument(scope, parameter, &placeholder);
        }
    }

    /// Binds each parameter to its argument, which for a pack is an [`Arg::Pack`].
    pub(super) fn bind_arguments(
        &mut self,
        scope: ScopeId,
        parameters: &[TemplateParameter],
        arguments: &[Arg],
    ) {
        for (parameter, argument) in parameters.iter().zip(arguments) {
            self.bind_argument(scope, parameter, argument);
        }
    }

    pub(super) fn bind_argument(
        &mut self,
        scope: ScopeId,
        parameter: &TemplateParameter,
        argument: &Arg,
    ) {
        if self.bound_here(scope, TEMPLATE_MARK).is_none() {
            self.bind(scope, &TEMPLATE_MARK.into(), Entity::Type(Ty::VOID));
        }
        if parameter.is_pack && matches!(parameter.kind, TemplateParameterKind::Type) {
            self.bind(scope, &type_pack_mark(&parameter.name).into(), Entity::Type(Ty::VOID));
        }
        let entity = Entity::of_argument(argument);
        if let (Entity::OpenPack(_), Arg::Pack(elements)) = (&entity, argument)
            && elements.len() > 1
        {
            let elements = Entity::Pack(elements.iter().map(Entity::of_argument).collect(), None);
            self.bind(scope, &mixed_pack_mark(&parameter.name).into(), elements);
        }
        self.bind(scope, &parameter.name, entity);
    }

    /// A new scope, inside a declaration's own, that binds its parameters.
    pub(super) fn scope_with_arguments(
        &mut self,
        declaration: &ScopedItem,
        arguments: &[Arg],
    ) -> ScopeId {
        let scope = self.child_scope(declaration.scope);
        self.bind_arguments(scope, &declaration.parameters(), arguments);
        scope
    }

    /// What `template<arguments>` names.
    pub(super) fn specialize(
        &mut self,
        template: Arg,
        written: Vec<Arg>,
        pos: Pos,
    ) -> Result<Entity> {
        let Arg::Template(id) = template else {
            return Ok(self.dependent_specialization(template, written));
        };
        if let Some(known) = self.templates[id].instances.get(&written) {
            return Ok(known.clone());
        }
        self.count_instantiation(pos)?;
        let entity = self.nested(pos, |sema| sema.instantiate(id, &written, pos))?;
        self.templates[id].instances.insert(written, entity.clone());
        Ok(entity)
    }

    fn dependent_specialization(&mut self, template: Arg, arguments: Vec<Arg>) -> Entity {
        Entity::Type(self.intern(TypeKind::Specialization(Rc::new(template), arguments.into())))
    }

    fn instantiate(&mut self, id: TemplateId, written: &[Arg], pos: Pos) -> Result<Entity> {
        let item = self.templates[id].item.clone();
        let is_class = matches!(item.kind, ItemKind::Class(_));
        let Some(arguments) = self.complete_arguments(id, written, pos)? else {
            return if is_class {
                Ok(self.dependent_specialization(Arg::Template(id), written.to_vec()))
            } else {
                dependent(pos)
            };
        };
        let flat = Arg::flatten(&arguments);
        if let Some(known) = self.templates[id].instances.get(&flat) {
            return Ok(known.clone());
        }
        let is_dependent = flat.iter().any(|argument| self.is_dependent_argument(argument));
        let declaration = ScopedItem::in_place(item.clone(), self.templates[id].scope);
        let parameters = declaration.parameters();
        if !is_dependent && !constraints::Constraint::all(&parameters, None).is_empty() {
            let scope = self.scope_with_arguments(&declaration, &arguments);
            self.check_constraints(&parameters, None, scope)?;
        }
        let entity = match item.kind {
            ItemKind::Alias { target } => {
                let scope = self.scope_with_arguments(&declaration, &arguments);
                Entity::Type(
                    self.substituting(scope, |sema| sema.aliased_instance(&item, target, scope))?,
                )
            }
            _ if is_class && is_dependent => {
                self.dependent_specialization(Arg::Template(id), flat.clone())
            }
            _ if is_dependent => return dependent(pos),
            ItemKind::Concept(clause) => {
                let scope = self.scope_with_arguments(&declaration, &arguments);
                Entity::Constant(self.satisfies_clause(clause, scope)?.into(), Ty::BOOL)
            }
            _ if is_class => {
                let class =
                    self.declare_class(item.name.clone(), pos, self.templates[id].scope, None);
                self.classes[class].template = Some((id, flat.as_slice().into()));
                Entity::Type(self.class_type(class))
            }
            _ => match self.select_definition(id, &flat, pos)? {
                Some((declaration, arguments)) => {
                    let scope = self.scope_with_arguments(&declaration, &arguments);
                    self.note_variable_instance(scope, id, &flat);
                    self.variable_arguments.insert(scope, flat.clone());
                    Entity::Variable(self.declare_variable(declaration.item, scope))
                }
                None => return invalid(pos, format!("`{}` has no definition", item.name)),
            },
        };
        self.templates[id].instances.insert(flat, entity.clone());
        Ok(entity)
    }

    /// One argument for each parameter: converted, with defaults, and with the pack gathered.
    /// `None` if a pack of unknown length stands where several parameters might take it.
    pub(super) fn complete_arguments(
        &mut self,
        id: TemplateId,
        written: &[Arg],
        pos: Pos,
    ) -> Result<Option<Vec<Arg>>> {
        let declarations = self.template_declarations(id)?;
        let name = self.templates[id].name.clone();
        let Some(first) = declarations.primary.first() else {
            return invalid(pos, format!("`{name}` is not a template"));
        };
        let scope = self.child_scope(first.scope);
        let mut rest = written;
        let mut complete = Vec::new();
        for (index, parameter) in first.parameters().iter().enumerate() {
            let argument = match rest {
                _ if parameter.is_pack => Arg::Pack(std::mem::take(&mut rest).into()),
                [Arg::Expansion(_), ..] => return Ok(None),
                [argument, others @ ..] => {
                    rest = others;
                    argument.clone()
                }
                [] => {
                    let default =
                        |it: &ScopedItem| Some((it.clone(), it.parameters().get(index)?.default?));
                    let Some((declaration, span)) = declarations.primary.iter().find_map(default)
                    else {
                        return invalid(pos, format!("too few template arguments for `{name}`"));
                    };
                    let scope = self.scope_with_arguments(&declaration, &complete);
                    self.substituting(scope, |sema| sema.default_argument(parameter, span, scope))?
                }
            };
            let argument = self.substituting(scope, |sema| {
                sema.convert_argument(parameter, argument, scope, pos)
            })?;
            self.bind_argument(scope, parameter, &argument);
            complete.push(argument);
        }
        match rest {
            [] => Ok(Some(complete)),
            [Arg::Expansion(_), ..] => Ok(None),
            _ => invalid(pos, format!("too many template arguments for `{name}`")),
        }
    }

    pub(super) fn is_dependent_argument(&self, argument: &Arg) -> bool {
        match argument {
            Arg::Type(ty) => self.is_dependent(*ty),
            Arg::Value(..) | Arg::Template(_) | Arg::Functions(..) => false,
            Arg::Pack(elements) => {
                elements.iter().any(|element| self.is_dependent_argument(element))
            }
            Arg::ValueParam(_) | Arg::TemplateParam(_) | Arg::Expansion(_) | Arg::Opaque => true,
        }
    }
}

//! Scopes, and what a name can stand for.

mod declare;
mod lookup;
mod near;
mod resolve;
mod syntax;

use std::rc::Rc;

use rustc_hash::FxHashMap;

pub(super) use declare::ScopedItem;
pub(super) use lookup::{LookupKind, is_specialization};
pub(super) use resolve::Resolved;
pub(super) use syntax::SyntaxCache;

use super::Sema;
use super::body::{Local, VariableId};
use super::classes::ClassId;
use super::functions::DeclId;
use super::templates::{Arg, TemplateId};
use super::types::{EnumId, Ty};
use crate::arena::Handle;
use crate::front::item::{Item, ItemKind};
use crate::front::token::{Pos, Symbol};

pub(super) type ScopeId = Handle<Scope>;
pub(super) type TableId = Handle<Table>;

pub(super) struct Scope {
    pub parent: Option<ScopeId>,
    pub kind: ScopeKind,
    /// Declarations that are resolved when they are looked up.
    pub table: Option<TableId>,
    /// Names whose meaning is already known, each with the place from which it is visible.
    bound: FxHashMap<Symbol, (Pos, Entity)>,
}

#[derive(Clone, Debug)]
pub(super) enum ScopeKind {
    Namespace {
        name: Symbol,
        is_inline: bool,
    },
    Class(ClassId),
    /// A body or an initialiser, from which all of an enclosing class can be seen.
    Function,
    /// A block, or the arguments of a template.
    Block,
}

/// The declarations of a scope by name. All instantiations of a class share one.
#[derive(Default)]
pub(super) struct Table {
    entries: FxHashMap<Symbol, Vec<Entry>>,
    /// Classes and enums, by their keywords.
    definitions: FxHashMap<Pos, Rc<Item>>,
    /// `using namespace`
    directives: Vec<Rc<Item>>,
    /// `using enum`
    enums: Vec<Rc<Item>>,
    /// Inline and unnamed namespaces.
    transparent: Vec<ScopeId>,
}

#[derive(Clone)]
enum Entry {
    Item(Rc<Item>),
    Enumerator(Rc<Item>, usize),
    /// A member of this anonymous union or struct.
    Within(Rc<Item>),
}

#[derive(Clone, Debug)]
pub(super) enum Entity {
    Namespace(ScopeId),
    Type(Ty),
    /// A typedef that raises the alignment of what is declared with it. It resolves to its type.
    AlignedType(Ty, u64),
    /// A class's own name, seen from inside: a type, and also its template.
    InjectedClass(ClassId),
    /// A class, alias or variable template.
    Template(TemplateId),
    Functions(Rc<[DeclId]>),
    Variable(VariableId),
    /// A non-static data member, by the token of its name.
    Field(ClassId, Pos),
    Enumerator(EnumId, usize),
    /// The argument of a value parameter.
    Constant(i128, Ty),
    Local(Rc<Local>),
    /// A value parameter that has no argument yet.
    ValueParam(Pos),
    /// A template template parameter that has no argument yet.
    TemplateParam(Pos),
    /// A pack, and the element that an expansion has reached.
    Pack(Rc<[Entity]>, Option<usize>),
    /// A pack whose length is not known yet, with the pattern of its elements.
    OpenPack(Rc<Entity>),
}

impl Entity {
    /// What a name means within an expansion.
    pub fn element(self) -> Self {
        match self {
            Self::Pack(elements, Some(index)) => elements[index].clone(),
            Self::OpenPack(pattern) => (*pattern).clone(),
            other => other,
        }
    }

    /// What a parameter's name means once it has this argument.
    pub fn of_argument(argument: &Arg) -> Self {
        match argument {
            Arg::Type(ty) => Self::Type(*ty),
            Arg::Value(value, ty) => Self::Constant(*value, *ty),
            Arg::Template(template) => Self::Template(*template),
            Arg::ValueParam(pos) => Self::ValueParam(*pos),
            Arg::TemplateParam(pos) => Self::TemplateParam(*pos),
            Arg::Opaque | Arg::Functions(..) => Self::ValueParam(Arg::OPAQUE_PARAM),
            Arg::Expansion(pattern) => Self::OpenPack(Rc::new(Self::of_argument(pattern))),
            Arg::Pack(elements) => match &elements[..] {
                [open @ Arg::Expansion(_)] => Self::of_argument(open),
                _ if elements.iter().any(|element| matches!(element, Arg::Expansion(_))) => {
                    Self::OpenPack(Rc::new(Self::Type(Ty::OPAQUE)))
                }
                _ => Self::Pack(elements.iter().map(Self::of_argument).collect(), None),
            },
        }
    }
}

impl Sema<'_> {
    pub(super) fn new_scope(&mut self, parent: Option<ScopeId>, kind: ScopeKind) -> ScopeId {
        self.scopes.add(Scope { parent, kind, table: None, bound: FxHashMap::default() })
    }

    pub(super) fn scope_of_kind(&mut self, parent: ScopeId, kind: ScopeKind) -> ScopeId {
        self.new_scope(Some(parent), kind)
    }

    pub(super) fn child_scope(&mut self, parent: ScopeId) -> ScopeId {
        self.scope_of_kind(parent, ScopeKind::Block)
    }

    pub(super) fn bind(&mut self, scope: ScopeId, name: &Symbol, entity: Entity) {
        self.bind_from(scope, name, Pos(0), entity);
    }

    /// Binds a name that only the code from `pos` on can see.
    pub(super) fn bind_from(&mut self, scope: ScopeId, name: &Symbol, pos: Pos, entity: Entity) {
        if !name.is_empty() {
            self.scopes[scope].bound.insert(name.clone(), (pos, entity));
        }
    }

    pub(super) fn bound_here(&self, scope: ScopeId, name: &str) -> Option<&Entity> {
        self.scopes[scope].bound.get(name).map(|(_, entity)| entity)
    }

    /// A scope and those around it, innermost first.
    pub(super) fn chain(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }

    /// The nearest parameter or local of this name. It resolves nothing.
    pub(super) fn bound_in_chain(&self, scope: ScopeId, name: &str) -> Option<Entity> {
        self.chain(scope).find_map(|scope| self.bound_here(scope, name).cloned())
    }

    pub(super) fn is_namespace(&self, scope: ScopeId) -> bool {
        matches!(self.scopes[scope].kind, ScopeKind::Namespace { .. })
    }

    pub(super) fn enclosing_namespace(&self, scope: ScopeId) -> ScopeId {
        self.chain(scope).find(|&scope| self.is_namespace(scope)).unwrap_or(self.global)
    }

    /// The class whose scope this is.
    pub(super) fn class_at(&self, scope: ScopeId) -> Option<ClassId> {
        match self.scopes[scope].kind {
            ScopeKind::Class(class) => Some(class),
            _ => None,
        }
    }

    pub(super) fn enclosing_class(&self, scope: ScopeId) -> Option<ClassId> {
        self.chain(scope).find_map(|scope| self.class_at(scope))
    }

    /// Every item of this name in a scope's own table, friends and specialisations too.
    pub(super) fn items_named(&self, scope: ScopeId, name: &str) -> Vec<Rc<Item>> {
        let entries =
            self.scopes[scope].table.and_then(|table| self.tables[table].entries.get(name));
        let item = |entry: &Entry| match entry {
            Entry::Item(item) => Some(item.clone()),
            _ => None,
        };
        entries.into_iter().flatten().filter_map(item).collect()
    }

    /// The access with which a class's own body declares a name.
    pub(super) fn access_of_name(
        &self,
        scope: ScopeId,
        name: &str,
    ) -> Option<crate::front::item::Access> {
        let entries = self.tables[self.scopes[scope].table?].entries.get(name)?;
        entries.iter().find_map(
            |(Entry::Item(item) | Entry::Enumerator(item, _) | Entry::Within(item))| {
                (!item.is_friend).then_some(item.access)
            },
        )
    }

    /// Enters the items of a namespace or a block.
    pub(super) fn enter_items(&mut self, scope: ScopeId, items: &[Rc<Item>]) {
        let table =
            *self.scopes[scope].table.get_or_insert_with(|| self.tables.add(Table::default()));
        for item in items {
            match &item.kind {
                ItemKind::Namespace { is_inline, items } => {
                    let inner = self.open_namespace(scope, table, item, *is_inline);
                    self.enter_items(inner, items);
                    continue;
                }
                ItemKind::Variable(declared) | ItemKind::Function(declared, _) => {
                    let flags = declared.flags;
                    let is_variable = matches!(item.kind, ItemKind::Variable(_));
                    if flags.global
                        || (is_variable && (flags.device || flags.constant || flags.managed))
                    {
                        self.device_items.push((scope, item.clone()));
                    }
                }
                _ => {}
            }
            if item.qualifier.is_some() {
                self.qualified_items
                    .entry(item.name.clone())
                    .or_default()
                    .push((scope, item.clone()));
            } else {
                self.enter_item(table, item);
            }
        }
    }

    fn open_namespace(
        &mut self,
        parent: ScopeId,
        table: TableId,
        item: &Item,
        is_inline: bool,
    ) -> ScopeId {
        if let Some(&(_, Entity::Namespace(known))) = self.scopes[parent].bound.get(&item.name) {
            return known;
        }
        let scope =
            self.scope_of_kind(parent, ScopeKind::Namespace { name: item.name.clone(), is_inline });
        self.scopes[parent].bound.insert(item.name.clone(), (item.pos, Entity::Namespace(scope)));
        if is_inline || item.name.is_empty() {
            self.tables[table].transparent.push(scope);
        }
        scope
    }

    pub(super) fn enter_item(&mut self, table: TableId, item: &Rc<Item>) {
        let mut entries = vec![(item.name.clone(), Entry::Item(item.clone()))];
        match &item.kind {
            ItemKind::UsingNamespace { .. } => {
                return self.tables[table].directives.push(item.clone());
            }
            ItemKind::UsingEnum { .. } => return self.tables[table].enums.push(item.clone()),
            ItemKind::Class(head) => {
                self.tables[table].definitions.insert(head.keyword, item.clone());
                let names = self.anonymous_members(item);
                entries.extend(names.into_iter().map(|name| (name, Entry::Within(item.clone()))));
            }
            ItemKind::Enum(head) => {
                self.tables[table].definitions.insert(head.keyword, item.clone());
                let visible =
                    head.enumerators.iter().flatten().enumerate().filter(|_| !head.is_scoped);
                entries.extend(
                    visible.map(|(index, it)| {
                        (it.name.clone(), Entry::Enumerator(item.clone(), index))
                    }),
                );
            }
            _ => {}
        }
        for (name, entry) in entries.into_iter().filter(|(name, _)| !name.is_empty()) {
            self.tables[table].entries.entry(name).or_default().push(entry);
        }
    }

    /// The names that an anonymous union or struct adds to the scope around it.
    pub(super) fn anonymous_members(&self, item: &Item) -> Vec<Symbol> {
        match &item.kind {
            ItemKind::Class(head) if head.is_anonymous_member => {
                // Members that cannot be read are reported when the class is laid out.
                let members = self.unit.members(head).unwrap_or_default();
                let names = |member: &Rc<Item>| match member.kind {
                    ItemKind::Variable(_) => vec![member.name.clone()],
                    _ => self.anonymous_members(member),
                };
                members.iter().flat_map(names).collect()
            }
            _ => Vec::new(),
        }
    }
}

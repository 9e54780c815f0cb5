//! Parses spans on demand, and answers the parser's questions about names.
//!
//! Valid C++ parses the same way in every instantiation, so each span is parsed once.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Entity, LookupKind, ScopeId};
use crate::front::ast::{self, Word};
use crate::front::item::{Declared, Item};
use crate::front::parse::{self, NameKind, Names};
use crate::front::token::{Pos, Span, Symbol};
use crate::sema::Sema;
use crate::sema::error::Result;

struct NameClassifier<'s, 'u> {
    sema: &'s mut Sema<'u>,
    scope: ScopeId,
}

/// A name that cannot be resolved is unknown here, and reported when it is used.
impl Names for NameClassifier<'_, '_> {
    fn classify(&mut self, name: &ast::Name) -> NameKind {
        let found = match (&name.segments[..], name.is_global) {
            ([ast::Segment { word: Word::Plain(word), pos, arguments: None }], false) => self
                .sema
                .lookup_unqualified(self.scope, word, *pos, LookupKind::Anything)
                .ok()
                .flatten(),
            _ => None,
        };
        let found = found.or_else(|| {
            Some(self.sema.resolve_name(name, self.scope, LookupKind::Anything).ok()?.entity)
        });
        found.map_or(NameKind::Unknown, |entity| {
            self.sema.name_kind(&entity, name.segments[0].pos, self.scope)
        })
    }

    fn is_pack(&mut self, name: &Symbol) -> bool {
        matches!(
            self.sema.bound_in_chain(self.scope, name),
            Some(Entity::Pack(..) | Entity::OpenPack(_))
        )
    }

    fn is_member_template(
        &mut self,
        object: &ast::Expr,
        is_arrow: bool,
        member: &ast::Segment,
    ) -> bool {
        let Word::Plain(word) = &member.word else { return false };
        let scope = self.scope;
        let found = self.sema.unevaluated(|sema| {
            let object = sema.member_object(object, is_arrow, scope)?;
            sema.class_of(object.ty)
                .map_or(Ok(None), |class| sema.lookup_member(class, word, LookupKind::Anything))
        });
        let kind =
            found.ok().flatten().map(|entity| self.sema.name_kind(&entity, member.pos, scope));
        matches!(kind, Some(NameKind::ValueTemplate | NameKind::TypeTemplate))
    }
}

/// Declares a cache and a method for each of the parser's entry points.
macro_rules! cached_parsers {
    ($($method:ident: $parser:ident -> $syntax:ty,)*) => {
        #[derive(Default)]
        pub(in crate::sema) struct SyntaxCache {
            $($parser: FxHashMap<Span, Rc<$syntax>>,)*
            declared: FxHashMap<Pos, Rc<ast::Declarator>>,
            outlines: FxHashMap<Span, Rc<[ast::Statement]>>,
        }

        impl Sema<'_> {$(
            pub(in crate::sema) fn $method(&mut self, span: Span, scope: ScopeId) -> Result<Rc<$syntax>> {
                if let Some(known) = self.syntax.$parser.get(&span) {
                    return Ok(known.clone());
                }
                let parsed = Rc::new(parse::$parser(self.unit, span, &mut NameClassifier { sema: self, scope })?);
                self.syntax.$parser.insert(span, parsed.clone());
                Ok(parsed)
            }
        )*}
    };
}

cached_parsers! {
    parse_expression: expression -> ast::Expr,
    parse_type: type_id -> ast::Type,
    parse_name: name -> ast::Name,
    parse_arguments: arguments -> Vec<ast::Argument>,
    parse_parameter: parameter -> ast::Parameter,
    parse_initializer: initializer -> ast::Initializer,
    parse_member_initializers: member_initializers -> Vec<ast::MemberInitializer>,
    parse_simple: simple -> ast::Simple,
}

impl Sema<'_> {
    pub(in crate::sema) fn parse_declared(
        &mut self,
        item: &Item,
        declared: &Declared,
        scope: ScopeId,
    ) -> Result<Rc<ast::Declarator>> {
        if let Some(known) = self.syntax.declared.get(&item.pos) {
            return Ok(known.clone());
        }
        let parsed = Rc::new(parse::declared(
            self.unit,
            item,
            declared,
            &mut NameClassifier { sema: self, scope },
        )?);
        self.syntax.declared.insert(item.pos, parsed.clone());
        Ok(parsed)
    }

    /// How a statement reads while some of its names have no types yet, and so is not remembered.
    pub(in crate::sema) fn guess_simple(
        &mut self,
        span: Span,
        scope: ScopeId,
    ) -> Option<ast::Simple> {
        parse::simple(self.unit, span, &mut NameClassifier { sema: self, scope }).ok()
    }

    pub(in crate::sema) fn guess_expression(
        &mut self,
        span: Span,
        scope: ScopeId,
    ) -> Option<ast::Expr> {
        parse::expression(self.unit, span, &mut NameClassifier { sema: self, scope }).ok()
    }

    pub(in crate::sema) fn outline(&mut self, block: Span) -> Result<Rc<[ast::Statement]>> {
        if let Some(known) = self.syntax.outlines.get(&block) {
            return Ok(known.clone());
        }
        let outline: Rc<[_]> = self.unit.outline(block)?.into();
        self.syntax.outlines.insert(block, outline.clone());
        Ok(outline)
    }

    fn name_kind(&mut self, entity: &Entity, pos: Pos, scope: ScopeId) -> NameKind {
        match entity {
            Entity::Namespace(_) => NameKind::Namespace,
            Entity::InjectedClass(class) if self.classes[*class].template.is_some() => {
                NameKind::TypeTemplate
            }
            Entity::Type(_) | Entity::AlignedType(..) | Entity::InjectedClass(_) => NameKind::Type,
            Entity::Template(template) if self.is_variable_template(*template) => {
                NameKind::ValueTemplate
            }
            Entity::Template(_) | Entity::TemplateParam(_) => NameKind::TypeTemplate,
            Entity::Functions(decls)
                if decls.iter().any(|&decl| self.decls[decl].is_template()) =>
            {
                NameKind::ValueTemplate
            }
            Entity::OpenPack(pattern) => self.name_kind(pattern, pos, scope),
            Entity::Pack(elements, _) => match elements.first() {
                Some(first) => self.name_kind(first, pos, scope),
                None if self.is_type_pack(&self.unit.tokens[pos].text, scope) => NameKind::Type,
                None => NameKind::Value,
            },
            _ => NameKind::Value,
        }
    }
}

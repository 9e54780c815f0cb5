//! Finds the body that belongs to an instance, and gives it a function in the IR.

use super::{DeclId, InstanceId, Origin};
use crate::front::ast::ExprKind;
use crate::front::item::{CONSTRUCTOR, CONVERSION, DESTRUCTOR, Flags, FunctionBody};
use crate::front::token::Pos;
use crate::ir;
use crate::sema::Sema;
use crate::sema::attributes::check_attributes;
use crate::sema::classes::Placement;
use crate::sema::error::{Error, Recover, Result, unsupported};
use crate::sema::expr::Value;
use crate::sema::names::{ScopeId, ScopedItem, is_specialization};
use crate::sema::templates::{Arg, Deduction};
use crate::sema::types::Ty;

/// Where a function of the IR comes from.
#[derive(Clone, Copy)]
pub(in crate::sema) struct Source {
    /// The declaration that a call found, which knows whether a member is static.
    pub declared: InstanceId,
    pub defined: InstanceId,
    /// Where the object lies, if it is a base whose virtual bases belong to a larger object.
    pub placement: Option<Placement>,
    pub is_started: bool,
    pub is_built: bool,
}

/// What an operator is called in the name of its function.
const OPERATOR_WORDS: [(&str, &str); 22] = [
    ("()", "call"),
    ("[]", "at"),
    ("=", "assign"),
    ("+", "add"),
    ("-", "sub"),
    ("*", "mul"),
    ("/", "div"),
    ("%", "rem"),
    ("&", "and"),
    ("|", "or"),
    ("^", "xor"),
    ("~", "complement"),
    ("!", "not"),
    ("<<", "shl"),
    (">>", "shr"),
    ("==", "eq"),
    ("!=", "ne"),
    ("<", "lt"),
    (">", "gt"),
    ("++", "increment"),
    ("--", "decrement"),
    ("->", "arrow"),
];

fn operator_word(symbol: &str) -> String {
    let word = |symbol: &str| OPERATOR_WORDS.iter().find(|row| row.0 == symbol).map(|row| row.1);
    match (symbol, word(symbol), symbol.strip_suffix('=').and_then(word)) {
        ("<=", ..) => "le".to_string(),
        (">=", ..) => "ge".to_string(),
        (_, Some(word), _) => word.to_string(),
        (_, _, Some(word)) => format!("{word}_assign"),
        _ => "operator".to_string(),
    }
}

impl Sema<'_> {
    /// The namespace or class that holds a function's other declarations.
    pub(super) fn semantic_scope(&mut self, decl: DeclId) -> ScopeId {
        let decl = &self.decls[decl];
        if decl.class.is_some() {
            self.owner_scope(decl.scope)
        } else {
            self.enclosing_namespace(decl.scope)
        }
    }

    /// The attribute by which our headers declare a function that OpenCL or a pass provides.
    pub(in crate::sema) fn builtin_name(
        &mut self,
        attributes: &[crate::front::item::Attribute],
    ) -> Result<Option<String>> {
        let Some(span) = attributes
            .iter()
            .find(|it| &*it.name == "culantro_builtin")
            .and_then(|it| it.arguments)
        else {
            return Ok(None);
        };
        Ok(match &self.parse_expression(span, self.global)?.kind {
            ExprKind::String(bytes) => Some(String::from_utf8_lossy(bytes).into_owned()),
            _ => None,
        })
    }

    fn is_definition(&mut self, decl: DeclId) -> Result<bool> {
        if !matches!(self.decls[decl].body(), FunctionBody::Absent | FunctionBody::Pure) {
            return Ok(true);
        }
        self.function_syntax(decl)?;
        Ok(self.decls[decl]
            .attributes
            .iter()
            .any(|attribute| &*attribute.name == "culantro_builtin"))
    }

    /// The instance whose body a call of this one runs: a specialisation, itself or a redeclaration.
    pub(in crate::sema) fn definition_of(
        &mut self,
        instance: InstanceId,
    ) -> Result<Option<InstanceId>> {
        if let Some(&known) = self.definitions.get(&instance) {
            return Ok(known);
        }
        let found = self.find_definition(instance)?;
        self.definitions.insert(instance, found);
        Ok(found)
    }

    fn find_definition(&mut self, instance: InstanceId) -> Result<Option<InstanceId>> {
        let decl = self.instances[instance].decl;
        let Origin::Item(item) = self.decls[decl].origin.clone() else { return Ok(Some(instance)) };
        let is_defined = self.is_definition(decl)?;
        let can_be_specialized =
            !is_specialization(&item) && self.is_templated(self.instances[instance].scope);
        // The C library defines some functions inline for the host, which we define for the device.
        let flags = self.decls[decl].flags;
        let is_final =
            flags.device || flags.global || flags.is_constexpr || self.decls[decl].class.is_some();
        if is_defined && is_final && !can_be_specialized {
            return Ok(Some(instance));
        }
        let semantic_scope = self.semantic_scope(decl);
        let mut others = self.declarations_of(semantic_scope, &item.name)?;
        others.retain(|other| {
            matches!(other.item.kind, crate::front::item::ItemKind::Function(..))
                && other.item.pos != item.pos
        });
        // That of a member template's one instance goes before that of the whole member template.
        let empty_headers =
            |it: &ScopedItem| it.item.templates.iter().filter(|it| it.is_empty()).count();
        others.sort_by_key(|other| std::cmp::Reverse(empty_headers(other)));
        // A specialisation that is only declared still keeps the template's own body out.
        let mut is_specialized = false;
        for other in others {
            let (is_special, is_explicit) = (
                other.item.is_explicit_specialization(),
                other.header.as_ref().is_some_and(|header| header.is_empty()),
            );
            let other = self.declare_function(other);
            let would_win =
                is_special || !is_defined || (!is_final && self.decls[other].flags.device);
            if !would_win || (is_specialized && !is_special) {
                continue;
            }
            let is_definition = self.is_definition(other)?;
            if !is_definition && (!is_special || self.is_library(self.decls[other].pos)) {
                continue;
            }
            let found = if is_explicit {
                self.as_specialization_of(other, instance)
            } else {
                self.as_redeclaration_of(other, instance)
            };
            match found.if_valid()?.flatten() {
                Some(found) if is_definition => return Ok(Some(found)),
                found => is_specialized |= found.is_some(),
            }
        }
        Ok((is_defined && !is_specialized).then_some(instance))
    }

    /// The instance of `other` that is the same function, if `other` declares it again.
    pub(in crate::sema) fn as_redeclaration_of(
        &mut self,
        other: DeclId,
        instance: InstanceId,
    ) -> Result<Option<InstanceId>> {
        let decl = self.instances[instance].decl;
        let (own, others) = (self.decls[decl].template.clone(), self.decls[other].template.clone());
        let same_kind = |(a, b): (
            &crate::front::item::TemplateParameter,
            &crate::front::item::TemplateParameter,
        )| {
            std::mem::discriminant(&a.kind) == std::mem::discriminant(&b.kind)
                && a.is_pack == b.is_pack
        };
        // It repeats no constraints, and means the overload that a call would choose.
        let is_specialized_member = others.is_empty()
            && matches!(&self.decls[other].origin, Origin::Item(it) if it.is_explicit_specialization());
        if own.len() != others.len()
            || !own.iter().zip(others.iter()).all(same_kind)
            || !(is_specialized_member || self.has_same_constraints(decl, other))
        {
            return Ok(None);
        }
        let scope = self.function_scope(other);
        let placeholders: Vec<_> =
            own.iter().map(|parameter| self.placeholder_argument(parameter)).collect();
        self.bind_arguments(scope, &others, &placeholders);
        if self.patterns_in(other, scope)? != self.parameter_patterns(decl)? {
            return Ok(None);
        }
        // Overloads may differ only in the types of their value parameters, or in their results.
        let mut deduction = Deduction::new(&others);
        for (index, argument) in self.instances[instance].arguments.iter().enumerate() {
            deduction.give(index, argument.clone());
        }
        let scope = self.function_scope(other);
        let arguments = self.finish_deduction(&others, &deduction, scope, self.decls[other].pos)?;
        let found = self.instance(other, arguments)?;
        Ok(self.has_same_parameters(found, instance)?.then_some(found))
    }

    /// The keywords of both the declaration and the definition.
    pub(in crate::sema) fn merged_flags(&self, declared: InstanceId, defined: InstanceId) -> Flags {
        let (a, b) = (self.decl_of(declared).flags, self.decl_of(defined).flags);
        Flags {
            is_constexpr: a.is_constexpr || b.is_constexpr,
            global: a.global || b.global,
            device: a.device || b.device,
            host: a.host || b.host,
            force_inline: a.force_inline || b.force_inline,
            no_inline: a.no_inline || b.no_inline,
            ..a
        }
    }

    pub(in crate::sema) fn is_library(&self, pos: Pos) -> bool {
        self.unit.tokens.files[self.unit.tokens[pos].file as usize].is_system
    }

    pub(in crate::sema) fn require_function_definition(
        &mut self,
        instance: InstanceId,
        pos: Pos,
    ) -> Result<InstanceId> {
        if let Some(defined) = self.definition_of(instance)? {
            return Ok(defined);
        }
        if self.may_be_imported(instance) {
            return Ok(instance);
        }
        let (name, decl) = (self.spell_instance(instance), self.decl_of(instance));
        let error = if decl.flags.device {
            Error::invalid(pos, format!("the device function `{name}` is not defined in this file"))
                .help(
                    "define it here or in a header, or link it from another file with `-rdc=true`",
                )
        } else {
            Error::invalid(
                pos,
                format!("`{name}` is a host function, which device code cannot call"),
            )
        };
        Err(error.fatal().note(decl.pos, "it is declared here"))
    }

    /// The function's body stays empty until a kernel or a constant expression reaches it.
    pub(in crate::sema) fn function_for(
        &mut self,
        declared: InstanceId,
        pos: Pos,
    ) -> Result<ir::FunctionId> {
        let defined = self.require_function_definition(declared, pos)?;
        if let Some(known) = self.instances[defined].function {
            return Ok(known);
        }
        let function = self.new_function(declared, defined, None)?;
        Ok(*self.instances[defined].function.insert(function))
    }

    /// The constructor or the destructor of a base that has virtual bases.
    pub(in crate::sema) fn function_for_base(
        &mut self,
        declared: InstanceId,
        base: &Value,
    ) -> Result<ir::FunctionId> {
        let (pos, placement) = (base.pos(), base.placement);
        let defined = self.require_function_definition(declared, pos)?;
        self.check_callable(declared, defined, pos)?;
        if self.definition_of(declared)?.is_none() {
            let what =
                "a base with virtual bases, whose constructor or destructor is in another file,";
            return unsupported(pos, what);
        }
        if let Some(&known) = self.base_functions.get(&(defined, placement)) {
            return Ok(known);
        }
        let function = self.new_function(declared, defined, placement)?;
        if let Some(Placement { complete, .. }) = placement {
            let suffix = format!("_in_{}", self.class_identifier(complete));
            self.module.functions[function].name += &suffix;
        }
        self.base_functions.insert((defined, placement), function);
        Ok(function)
    }

    fn new_function(
        &mut self,
        declared: InstanceId,
        defined: InstanceId,
        placement: Option<Placement>,
    ) -> Result<ir::FunctionId> {
        for instance in [declared, defined] {
            check_attributes(&self.decl_of(instance).attributes)?;
        }
        let flags = self.merged_flags(declared, defined);
        let function = self.empty_function(defined);
        self.module.functions[function].inlining = match flags {
            Flags { no_inline: true, .. } => ir::Inlining::Never,
            Flags { force_inline: true, .. } => ir::Inlining::Always,
            _ => ir::Inlining::Free,
        };
        let source = Source { declared, defined, placement, is_started: false, is_built: false };
        self.sources.insert(function, source);
        Ok(function)
    }

    /// A function with no parameters and no body yet, named after an instance.
    pub(super) fn empty_function(&mut self, instance: InstanceId) -> ir::FunctionId {
        let pos = self.decl_of(instance).pos;
        let function = ir::Function {
            cpp_name: self.spell_instance(instance),
            is_library: self.is_library(pos),
            ..ir::Function::new(self.function_name(instance), pos, self.ir_type(Ty::VOID))
        };
        self.module.functions.add(function)
    }

    /// `Leaf_float_coeff`, `twice_4`, `Vec3_add`
    fn function_name(&mut self, id: InstanceId) -> String {
        let (instance, decl) = (&self.instances[id], self.decl_of(id));
        let word = match &*decl.name {
            CONSTRUCTOR => "init".to_string(),
            DESTRUCTOR => "destroy".to_string(),
            CONVERSION => format!(
                "to_{}",
                self.argument_word(&Arg::Type(instance.result.unwrap_or(Ty::VOID)))
            ),
            name => match name.strip_prefix("operator") {
                Some(symbol)
                    if symbol.starts_with(|c: char| c.is_ascii_punctuation() && c != '_') =>
                {
                    operator_word(symbol)
                }
                _ => name.replace(|c: char| c.is_ascii_punctuation() && c != '_', ""),
            },
        };
        // An operator outside a class is named after its first operand of class type.
        let operand =
            instance.parameters.iter().find_map(|it| self.class_of(self.without_reference(it.ty)));
        let owner = decl.class.or(operand.filter(|_| word != *decl.name));
        let name = owner.map_or_else(
            || word.clone(),
            |class| format!("{}_{word}", self.class_identifier(class)),
        );
        self.identifier(name, &instance.arguments)
    }

    /// Refuses a call that nvcc refuses. It only warns when the caller also runs on the host.
    pub(in crate::sema) fn check_callable(
        &mut self,
        declared: InstanceId,
        defined: InstanceId,
        pos: Pos,
    ) -> Result<()> {
        let (flags, decl) = (self.merged_flags(declared, defined), self.decl_of(defined));
        let runs_anywhere = flags.is_constexpr
            || self.is_library(decl.pos)
            || matches!(decl.body(), FunctionBody::Defaulted);
        let (at, name) = (decl.pos, |sema: &mut Self| sema.spell_instance(declared));
        let error = if flags.global {
            Error::invalid(
                pos,
                format!("the kernel `{}` cannot be called from device code", name(self)),
            )
        } else if flags.device || runs_anywhere || self.body.may_call_host_functions() {
            return Ok(());
        } else {
            Error::invalid(
                pos,
                format!("`{}` is a host function, which device code cannot call", name(self)),
            )
            .help("declare it `__device__`")
        };
        Err(error.fatal().note(at, "it is declared here"))
    }
}

pub(in crate::sema) fn intrinsic_named(name: &str, pos: Pos) -> Result<crate::ir::Intrinsic> {
    crate::helpers::find(name).map_or_else(|| unsupported(pos, format!("the builtin `{name}`")), Ok)
}

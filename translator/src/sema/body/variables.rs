//! Variables that outlive a call: those of namespaces and classes, and a function's static ones.

use crate::sema::functions::intrinsic_named;
use std::rc::Rc;

use super::Mentioned;
use crate::arena::Handle;
use crate::front::ast::{Declarator, ReferenceKind};
use crate::front::item::{Declared, Item, ItemKind};
use crate::front::token::Pos;
use crate::ir::{self, ExprKind, Storage};
use crate::sema::Sema;
use crate::sema::error::{Error, Failure, Result, fatal, invalid, unsupported};
use crate::sema::expr::{Category, Init, Value};
use crate::sema::names::{ScopeId, ScopedItem};
use crate::sema::types::Ty;

pub(in crate::sema) type VariableId = Handle<Variable>;

pub(in crate::sema) struct Variable {
    /// Its definition, if the file has one.
    item: Rc<Item>,
    pub scope: ScopeId,
    value: Option<Value>,
    is_being_defined: bool,
}

impl Variable {
    pub fn pos(&self) -> Pos {
        self.item.pos
    }
}

fn declared(item: &Item) -> Option<&Declared> {
    match &item.kind {
        ItemKind::Variable(declared) | ItemKind::Function(declared, _) => Some(declared),
        _ => None,
    }
}

impl Sema<'_> {
    /// The variable that `item` declares, or declares again.
    pub(in crate::sema) fn variable_named(
        &mut self,
        scope: ScopeId,
        item: &Rc<Item>,
    ) -> Result<VariableId> {
        if let Some(&known) = self.variable_ids.get(&(scope, item.name.clone())) {
            return Ok(known);
        }
        let rank = |it: &ScopedItem| {
            // The index takes `T x(1);` for a function.
            let has_arguments = matches!(it.item.kind, ItemKind::Function(..));
            declared(&it.item).map(|declared| {
                let has_value = declared.initializer.is_some() || has_arguments;
                (
                    has_value,
                    it.item.is_explicit_specialization(),
                    !declared.flags.is_extern,
                    it.item.qualifier.is_some(),
                )
            })
        };
        let mut qualified = self.qualified_items.get(&item.name).into_iter().flatten();
        let is_settled = declared(item).is_some_and(|declared| declared.initializer.is_some())
            && !qualified.any(|(_, other)| other.is_explicit_specialization());
        let others = if is_settled { Vec::new() } else { self.declarations_of(scope, &item.name)? };
        let best = others
            .into_iter()
            .rev()
            .max_by_key(rank)
            .unwrap_or_else(|| ScopedItem::in_place(item.clone(), scope));
        let variable = self.declare_variable(best.item, best.scope);
        self.variable_ids.insert((scope, item.name.clone()), variable);
        Ok(variable)
    }

    pub(in crate::sema) fn declare_variable(
        &mut self,
        item: Rc<Item>,
        scope: ScopeId,
    ) -> VariableId {
        self.variables.add(Variable { item, scope, value: None, is_being_defined: false })
    }

    pub(in crate::sema) fn variable_value(&mut self, id: VariableId, pos: Pos) -> Result<Value> {
        if let Some(known) = self.variables[id].value.clone() {
            return self.use_variable(id, known, pos);
        }
        let (item, scope) = (self.variables[id].item.clone(), self.variables[id].scope);
        let Some(parts) = declared(&item) else { return fatal(pos, "expected a variable") };
        let mut declarator = (*self.parse_declared(&item, parts, scope)?).clone();
        if self.body.is_unevaluated && !self.needs_initializer(&declarator.ty, scope)? {
            let ty =
                self.instantiating(item.pos, scope, |sema| sema.declared_type(&declarator, scope))?;
            if !matches!(self.array(ty), Some((_, None))) {
                let reference = self.reference_to(ty, ReferenceKind::Lvalue);
                return Ok(Value { declared: Some(ty), ..self.placeholder(reference, pos) });
            }
        }
        if std::mem::replace(&mut self.variables[id].is_being_defined, true) {
            return fatal(pos, format!("`{}` is defined in terms of itself", item.name));
        }
        let value = self.instantiating(item.pos, scope, |sema| {
            if let Some(span) = parts.initializer {
                declarator.initializer = Some((*sema.parse_initializer(span, scope)?).clone());
            }
            sema.define_variable(&declarator, false, scope)
        });
        self.variables[id].is_being_defined = false;
        match value? {
            Ok(value) => {
                self.variables[id].value = Some(value.clone());
                self.use_variable(id, value, pos)
            }
            Err(why) => {
                let error = Error::invalid(
                    pos,
                    format!("`{}` is a host variable, which device code cannot use", item.name),
                );
                let error = error.note(item.pos, why).help("declare it `__device__`, `__constant__` or `constexpr`, or pass it to the kernel");
                // In a constant expression it is merely not a constant.
                Err(if self.body.is_scratch() { error } else { error.fatal() })
            }
        }
    }

    /// The alignment that its declaration asks for.
    pub(in crate::sema) fn variable_alignment(&mut self, id: VariableId) -> Result<Option<u64>> {
        let (item, scope) = (self.variables[id].item.clone(), self.variables[id].scope);
        let Some(parts) = declared(&item) else { return Ok(None) };
        let declarator = self.parse_declared(&item, parts, scope)?;
        self.object_alignment(&declarator, scope)
    }

    /// A constant that takes no room is made afresh wherever it is used.
    fn use_variable(&mut self, id: VariableId, value: Value, pos: Pos) -> Result<Value> {
        let mut value = value;
        value.code.each_expr_mut(&mut |expr| expr.pos = pos);
        if self.body.is_constant_expression()
            && value.constant_place.is_none()
            && matches!(value.code.kind, ExprKind::Int(_) | ExprKind::Float(_))
            && self.is_scalar(value.ty)
        {
            let (variable, constant) = (Mentioned::Variable(id), Some(value.code));
            let own = self.stand_in_variable(variable, value.ty, constant, pos);
            return Ok(Value { declared: value.declared, ..own });
        }
        if matches!(value.code.kind, ExprKind::Zero) && self.class_of(value.ty).is_some() {
            return Ok(Value {
                declared: value.declared,
                ..self.materialize(value)?.with_category(Category::Lvalue)
            });
        }
        Ok(value)
    }

    pub(super) fn static_local(
        &mut self,
        declarator: &Declarator,
        scope: ScopeId,
    ) -> Result<Value> {
        self.define_variable(declarator, true, scope)?.or_else(|why| fatal(declarator.pos, why))
    }

    /// The variable as device code sees it, or why it lives on the host alone.
    fn define_variable(
        &mut self,
        declarator: &Declarator,
        is_local: bool,
        scope: ScopeId,
    ) -> Result<std::result::Result<Value, String>> {
        let (flags, pos) = (declarator.flags, declarator.pos);
        if flags.is_thread_local {
            return unsupported(pos, "`thread_local`");
        }
        if let Some(name) = self.builtin_name(&declarator.attributes)? {
            return self.builtin_variable(&name, declarator, scope).map(Ok);
        }
        let storage = match flags {
            _ if flags.shared && flags.is_extern => Some(Storage::DynamicShared),
            _ if flags.shared => Some(Storage::Shared),
            _ if flags.constant => Some(Storage::Constant),
            _ if flags.device => Some(Storage::Device),
            _ => None,
        };
        if flags.is_extern && !flags.shared && declarator.initializer.is_none() {
            return match storage {
                Some(storage) => self.imported_variable(declarator, storage, scope).map(Ok),
                None => Ok(Err("it is declared here".to_string())),
            };
        }
        let is_constant = flags.is_constexpr
            || self.needs_initializer(&declarator.ty, scope)?
            || self.declared_type(declarator, scope)?.cv.is_const;
        let storage = storage.or_else(|| self.default_storage(flags, pos).filter(|_| !is_constant));
        if storage.is_none()
            && !is_local
            && (!is_constant || (declarator.initializer.is_none() && !flags.is_constexpr))
        {
            return Ok(Err("it is declared here".to_string()));
        }
        let (ty, initializer) = match self
            .in_constant_expression(|sema| sema.constant_initializer(declarator, scope))
        {
            Err(error) if error.failure == Failure::Invalid && storage.is_none() => {
                return Ok(Err(format!(
                    "its value is not a constant: {}",
                    error.diagnostic.message
                )));
            }
            other => other?,
        };
        let is_fixed = (ty.cv.is_const && !ty.cv.is_volatile && storage.is_none())
            || (flags.is_constexpr && self.is_scalar(ty));
        let is_empty =
            self.class_of(ty).map_or(Ok(false), |class| self.is_empty_class(class))? && !is_local;
        let value = match initializer {
            Some(code) if self.reference(ty).is_some() => self.returned_value(ty, code),
            // Device code may take the address only of one that lives on the device.
            Some(code) if is_fixed && self.is_scalar(ty) => {
                let constant_place = (is_local
                    || storage.or(self.default_storage(flags, pos)).is_some())
                .then(|| {
                    self.add_global(declarator, ty, Storage::ReadOnly, Some(code.clone()), scope)
                })
                .transpose()?;
                Value {
                    constant_place: constant_place.map(|it| it.code.into()),
                    ..Value::lvalue(ty, code)
                }
            }
            _ if is_fixed && is_empty => Value::prvalue(ty, self.zero_code(ty, pos)),
            _ if storage.is_none() && !is_fixed && !is_local => {
                return Ok(Err("it is declared here".to_string()));
            }
            initializer => {
                let storage =
                    storage.unwrap_or(if is_fixed { Storage::ReadOnly } else { Storage::Device });
                self.add_global(declarator, ty, storage, initializer, scope)?
            }
        };
        Ok(Ok(Value { declared: Some(ty), ..value }))
    }

    fn imported_variable(
        &mut self,
        declarator: &Declarator,
        storage: Storage,
        scope: ScopeId,
    ) -> Result<Value> {
        if !self.linkage.is_relocatable {
            let message =
                format!("the device variable `{}` is not defined in this file", declarator.name);
            let help = "define it here, or link it from another file with `-rdc=true`";
            return Err(Error::invalid(declarator.pos, message).help(help).fatal());
        }
        let ty = self.declared_type(declarator, scope)?;
        Ok(Value { declared: Some(ty), ..self.add_global(declarator, ty, storage, None, scope)? })
    }

    fn constant_initializer(
        &mut self,
        declarator: &Declarator,
        scope: ScopeId,
    ) -> Result<(Ty, Option<ir::Expr>)> {
        let pos = declarator.pos;
        let init = self.init_of(declarator.initializer.as_ref(), scope)?;
        let ty = self.variable_type_from(declarator, &init, scope)?;
        match (&init, declarator.flags.shared) {
            (Init::Default, true) => return Ok((ty, None)),
            (Init::Default, _)
                if self
                    .is_trivial(ty, crate::sema::classes::SpecialMember::DefaultConstructor)? =>
            {
                return Ok((ty, None));
            }
            (_, true) => return fatal(pos, "a `__shared__` variable cannot have an initialiser"),
            _ => {}
        }
        if self.holds_virtual_bases(ty, pos)? {
            return invalid(pos, "an object with a virtual base is never a constant");
        }
        let value = self.initialize(ty, init, pos)?;
        let ty = if self.array(ty).is_some() { value.ty.with(ty.cv) } else { ty };
        Ok((ty, Some(self.evaluate(&value.code)?)))
    }

    fn add_global(
        &mut self,
        declarator: &Declarator,
        ty: Ty,
        storage: Storage,
        initializer: Option<ir::Expr>,
        scope: ScopeId,
    ) -> Result<Value> {
        let pos = declarator.pos;
        let stored = match self.array(ty) {
            Some((element, length))
                if storage == Storage::DynamicShared
                    || (length.is_none() && declarator.flags.is_extern) =>
            {
                self.array_of(element, Some(0))
            }
            _ => ty,
        };
        if matches!(storage, Storage::Device | Storage::Constant) {
            self.check_shareable(ty, pos)?;
        }
        // Its value is the host compiler's, which knows no address on the device.
        let is_address = &mut |it: &ir::Expr| matches!(it.kind, ExprKind::AddressOf(_));
        if declarator.flags.managed && initializer.iter().any(|it| it.contains(is_address)) {
            return unsupported(pos, "an address in the initialiser of a `__managed__` variable");
        }
        let lowered = self.in_constant_expression(|sema| sema.object_type(stored, pos))?;
        let align = self.object_alignment(declarator, scope)?;
        let written = self.written_declarator(declarator, ty, scope);
        let global = self.module.globals.add(ir::Global {
            declarator: written,
            is_volatile: ty.cv.is_volatile,
            align,
            initializer,
            ..ir::Global::new(&*declarator.name, pos, lowered, storage)
        });
        if ty.cv.is_const
            && (storage == Storage::ReadOnly || declarator.flags.is_constexpr || ty.is_integer())
            && self.module.globals[global].initializer.is_some()
        {
            self.constant_globals.insert(global);
        }
        self.global_types.insert(global, ty);
        self.global_scopes.insert(global, scope);
        self.note_variable(global, declarator, ty.cv.is_const, scope)?;
        Ok(Value::lvalue(ty, ir::Expr::new(pos, lowered, ExprKind::Global(global))))
    }

    /// `threadIdx` and its kin: each field is a call.
    fn builtin_variable(
        &mut self,
        name: &str,
        declarator: &Declarator,
        scope: ScopeId,
    ) -> Result<Value> {
        let (ty, pos) = (self.declared_type(declarator, scope)?, declarator.pos);
        let Some(class) = self.class_of(ty) else {
            return Ok(Value::prvalue(
                ty.unqualified(),
                ir::Expr::builtin(pos, self.ir_type(ty), intrinsic_named(name, pos)?, Vec::new()),
            ));
        };
        self.layout(class, pos)?;
        let fields = self.fields(class)?;
        let parts = fields.iter().map(|field| {
            let intrinsic = intrinsic_named(&format!("{name}_{}", field.name), pos)?;
            Ok(ir::Expr::builtin(pos, self.ir_type(field.ty), intrinsic, Vec::new()))
        });
        let parts = ExprKind::Aggregate(parts.collect::<Result<_>>()?);
        Ok(Value {
            declared: Some(ty),
            ..Value::prvalue(ty, ir::Expr::new(pos, self.ir_type(ty), parts))
        })
    }
}

//! Template arguments that are no integers: floating-point numbers, objects of classes, and the
//! addresses of variables.
//!
//! [`Arg::Value`] holds a hash of such a constant, which is the same in every file.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::Arg;
use crate::front::ast::{self, ReferenceKind};
use crate::front::token::Pos;
use crate::ir::{self, ExprKind};
use crate::sema::Sema;
use crate::sema::error::{Result, invalid, unsupported};
use crate::sema::expr::{Category, Init, Value, local_of};
use crate::sema::names::ScopeId;
use crate::sema::types::{CONST, Ty};

/// Above every integer of 64 bits, and so every function's address.
const HASH_MARK: i128 = 0x7c << 120;

pub(in crate::sema) struct Constant {
    /// For a class, the variable that holds the value.
    code: ir::Expr,
    pub spelling: String,
}

/// An object as a mangled name spells it: its bases and fields in turn, less zeros at the end.
pub(super) enum Part {
    Scalar(i128, Ty),
    List(Vec<Part>),
}

impl Sema<'_> {
    /// An argument whose parameter is not known yet. What names a variable stays a reference to it.
    pub(super) fn constant_argument(&mut self, expr: &ast::Expr, scope: ScopeId) -> Result<Arg> {
        self.in_constant_expression(|sema| {
            let value = sema.value(expr, scope)?;
            sema.argument_from(value)
        })
    }

    pub(super) fn argument_from(&mut self, value: Value) -> Result<Arg> {
        let is_class = self.class_of(value.ty).is_some();
        let is_object = is_class && self.is_cxx20();
        let scalar = match is_object {
            true => None,
            false => Some(self.as_scalar(value.clone()).and_then(|it| self.intern_constant(it))),
        };
        let is_array = self.array(value.ty).is_some();
        if value.category == Category::Lvalue
            && (is_array || !matches!(scalar, Some(Ok(_))))
            && let Ok(reference) = self.intern_reference(value.clone())
        {
            return Ok(reference);
        }
        scalar.unwrap_or_else(|| {
            // An `integral_constant` that is a function's parameter is no constant, but gives one.
            self.intern_constant(value.clone())
                .or_else(|_| self.as_scalar(value).and_then(|it| self.intern_constant(it)))
        })
    }

    pub(super) fn intern_reference(&mut self, object: Value) -> Result<Arg> {
        let ty = self.reference_to(object.ty, ReferenceKind::Lvalue);
        let address = self.address_of(object)?;
        self.intern_constant(Value::prvalue(ty, address.code))
    }

    pub(super) fn intern_constant(&mut self, value: Value) -> Result<Arg> {
        let (ty, pos) = (value.ty.unqualified(), value.pos());
        let (mut code, is_class) = (self.evaluate(&value.code)?, self.class_of(ty).is_some());
        match code.kind {
            ExprKind::Int(number) => return Ok(Arg::Value(number, ty)),
            ExprKind::Zero if !is_class => return Ok(Arg::Value(0, ty)),
            _ => {}
        }
        let (mut spelling, mut hasher) = (String::new(), DefaultHasher::new());
        self.describe_constant(&code, &mut spelling, &mut hasher)?;
        if is_class {
            spelling =
                format!("{}{}", self.spell(ty), if spelling == "0" { "{}" } else { &spelling });
        }
        spelling.hash(&mut hasher);
        let low = hasher.finish();
        self.spell(ty).hash(&mut hasher);
        let key = HASH_MARK | i128::from(hasher.finish() >> 8) << 64 | i128::from(low);
        if !self.constants.contains_key(&(key, ty)) {
            if is_class {
                code = self.parameter_object(code, ty, pos);
            }
            self.constants.insert((key, ty), Constant { code, spelling });
        }
        Ok(Arg::Value(key, ty))
    }

    pub(super) fn object_from(&mut self, ty: Ty, parts: &Part, pos: Pos) -> Result<Arg> {
        let place = self.new_local("object", ty, pos)?;
        let zeroed = ir::StmtKind::Declare(local_of(&place), Some(self.zero_code(ty, pos)));
        let mut effects = vec![ir::Stmt::new(pos, zeroed)];
        self.fill(Value::lvalue(ty, place.clone()), parts, &mut effects)?;
        self.intern_constant(Value::prvalue(ty, place.after(effects)))
    }

    fn fill(&mut self, place: Value, part: &Part, out: &mut ir::Block) -> Result<()> {
        let pos = place.pos();
        let parts = match *part {
            Part::Scalar(value, ty) => {
                let value = self.constant_value(value, ty, pos);
                let value = self.convert(value.into(), place.ty.unqualified())?;
                return self.store(place, value, out);
            }
            Part::List(ref parts) => parts,
        };
        let mut places = Vec::new();
        if let Some(class) = self.class_of(place.ty) {
            for base in self.bases(class)?.iter() {
                places.push(self.as_class(place.clone(), base.class)?);
            }
            for field in self.fields(class)?.iter() {
                places.push(self.field_value(place.clone(), class, field.pos)?);
            }
        } else {
            for index in 0..parts.len() {
                let index = self.int_code(index as i128, Ty::INT, pos);
                places.push(self.element_value(place.clone(), index)?);
            }
        }
        // Compilers differ in whether they list what takes no room.
        for part in &places {
            let is_empty =
                self.class_of(part.ty).map_or(Ok(false), |it| self.is_empty_class(it))?;
            if is_empty || part.bit_field.is_some() {
                return unsupported(
                    pos,
                    "an empty part or a bit-field in a kernel's template argument",
                );
            }
        }
        places.into_iter().zip(parts).try_for_each(|(place, part)| self.fill(place, part, out))
    }

    fn parameter_object(&mut self, value: ir::Expr, ty: Ty, pos: Pos) -> ir::Expr {
        let (name, lowered) = (format!("{}_argument", self.type_identifier(ty)), value.ty);
        let global = self.module.globals.add(ir::Global {
            initializer: Some(value),
            ..ir::Global::new(name, pos, lowered, ir::Storage::ReadOnly)
        });
        self.constant_globals.insert(global);
        self.global_types.insert(global, ty.with(CONST));
        self.global_scopes.insert(global, self.global);
        ir::Expr::new(pos, lowered, ExprKind::Global(global))
    }

    /// Equal constants give equal text: zeros at the end of a list are left out.
    fn describe_constant(
        &self,
        code: &ir::Expr,
        text: &mut String,
        identity: &mut DefaultHasher,
    ) -> Result<()> {
        match &code.kind {
            ExprKind::Int(number) => _ = write!(text, "{number}"),
            ExprKind::Zero => text.push('0'),
            ExprKind::String(bytes) => _ = write!(text, "\"{}\"", bytes.escape_ascii()),
            ExprKind::Float(number) => {
                number.is_nan().then(|| number.to_bits().hash(identity));
                _ = write!(text, "{number}");
            }
            ExprKind::Aggregate(parts) => {
                let mut words = vec![String::new(); parts.len()];
                for (part, word) in parts.iter().zip(&mut words) {
                    self.describe_constant(part, word, identity)?;
                }
                words.truncate(words.iter().rposition(|it| it != "0").map_or(0, |last| last + 1));
                let list = format!("{{{}}}", words.join(", "));
                text.push_str(if words.is_empty() { "0" } else { &list });
            }
            ExprKind::Global(id) => {
                // Another file's variable of the same name may be another variable.
                let tokens = &self.unit.tokens;
                let files = Vec::from_iter(tokens.files.iter().map(|it| &it.path));
                (id.index(), tokens.tokens.len(), files).hash(identity);
                text.push_str(&self.module.globals[*id].name);
            }
            ExprKind::AddressOf(inner) | ExprKind::Deref(inner) => {
                text.push(if matches!(code.kind, ExprKind::Deref(_)) { '*' } else { '&' });
                self.describe_constant(inner, text, identity)?;
            }
            ExprKind::Cast { value, .. } => self.describe_constant(value, text, identity)?,
            ExprKind::Field(object, index) => {
                self.describe_constant(object, text, identity)?;
                _ = write!(text, ".{index}");
            }
            ExprKind::Index(base, index) | ExprKind::Binary(ir::BinaryOp::Add, base, index) => {
                self.describe_constant(base, text, identity)?;
                text.push('[');
                self.describe_constant(index, text, identity)?;
                text.push(']');
            }
            _ => return unsupported(code.pos, "this constant as a template argument"),
        }
        Ok(())
    }

    /// What the name of a template's parameter stands for.
    pub(in crate::sema) fn constant_value(&mut self, value: i128, ty: Ty, pos: Pos) -> Value {
        let Some(constant) = self.constants.get(&(value, ty.unqualified())) else {
            return self.int_value(value, ty, pos);
        };
        let mut code = constant.code.clone();
        code.each_expr_mut(&mut |expr| expr.pos = pos);
        match self.class_of(ty) {
            Some(_) => Value::lvalue(ty.with(CONST), code),
            None => Value { declared: Some(ty), ..self.returned_value(ty, code) },
        }
    }

    /// `None` for what is an integer or a function both before and after.
    pub(super) fn convert_constant(
        &mut self,
        (value, from): (i128, Ty),
        parameter: &ast::Type,
        scope: ScopeId,
        pos: Pos,
    ) -> Result<Option<Arg>> {
        let is_interned = self.constants.contains_key(&(value, from.unqualified()));
        if !(is_interned || self.is_cxx20() && self.takes_object(parameter, scope)?) {
            return Ok(None);
        }
        self.in_constant_expression(|sema| {
            let given = sema.constant_value(value, from, pos);
            let to = match sema.needs_initializer(parameter, scope)? {
                true => sema.deduced_type(parameter, &Init::Copy(given.clone().into()), scope)?,
                false => sema.resolve_type(parameter, scope)?,
            };
            let to = sema.decayed(to);
            if sema.is_dependent(to) {
                return Ok(Some(Arg::Value(value, from)));
            }
            if from.is_floating() && to.is_integer() {
                return invalid(pos, "expected an integer");
            }
            let converted = sema.convert(given.into(), to)?;
            sema.intern_constant(Value::prvalue(to, converted.code)).map(Some)
        })
    }

    fn takes_object(&mut self, parameter: &ast::Type, scope: ScopeId) -> Result<bool> {
        if self.bare_template(parameter, scope)?.is_some() {
            return Ok(true);
        }
        self.resolve_type(parameter, scope).map(|ty| self.class_of(ty).is_some())
    }
}

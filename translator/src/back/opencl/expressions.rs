//! Expressions, with the parentheses that C needs and those that its compilers ask for.

use super::wrap::{bracketed, enclosed, flat_width, is_mark, ungrouped};
use super::{Printer, literals};
use crate::helpers;
use crate::ir::*;

const LONGEST_STRING: usize = 64;
/// A longer cast of an address may break after its type.
const LONGEST_CAST: usize = 88;

/// How tightly an expression binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Assignment,
    Conditional,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Relation,
    Shift,
    Sum,
    Product,
    Prefix,
    Postfix,
}

impl Level {
    fn of(op: BinaryOp) -> Self {
        use BinaryOp::*;
        match op {
            Multiply | Divide | Remainder => Self::Product,
            Add | Subtract => Self::Sum,
            ShiftLeft | ShiftRight => Self::Shift,
            Less | LessEqual | Greater | GreaterEqual => Self::Relation,
            Equal | NotEqual => Self::Equality,
            BitAnd => Self::BitAnd,
            BitXor => Self::BitXor,
            BitOr => Self::BitOr,
            And => Self::And,
            Or => Self::Or,
        }
    }

    /// Whether an operator of this level may stand bare within one of `outer`'s. Readers and
    /// compilers doubt most mixtures with bit operators, and `&&` within `||`.
    fn is_clear_within(self, outer: Self, is_left: bool) -> bool {
        match outer {
            _ if self == outer => is_left && !matches!(self, Self::Equality | Self::Relation),
            Self::BitOr | Self::BitXor | Self::BitAnd | Self::Shift => self >= Self::Prefix,
            Self::Or | Self::And => self >= Self::Equality,
            Self::Equality | Self::Relation => self >= Self::Sum,
            _ => self > outer,
        }
    }
}

impl Printer<'_> {
    pub fn expr(&self, expr: &Expr) -> String {
        self.leveled(expr).1
    }

    /// Without the warning that an assignment draws there.
    pub fn condition(&self, expr: &Expr) -> String {
        self.at_least(Level::Conditional, expr)
    }

    /// Where braces alone make a record or an array.
    pub fn initializer(&self, value: &Expr) -> String {
        match (&value.kind, self.module.types[value.ty]) {
            (ExprKind::Aggregate(parts), _) if !parts.is_empty() => {
                self.listed("{", parts.iter().map(|part| self.initializer(part)), "}")
            }
            (ExprKind::Aggregate(_) | ExprKind::Zero, Type::Record(_) | Type::Array { .. }) => {
                self.zeros(value.ty)
            }
            _ => self.expr(value),
        }
    }

    /// C's `{0}` clears only the first member of a union, so a wider one is named.
    fn zeros(&self, ty: TypeId) -> String {
        let (designator, first) = match self.module.types[ty] {
            Type::Array { element, .. } => (String::new(), element),
            Type::Record(record)
                if let Some(first) = self.module.records[record].fields.first() =>
            {
                let (record, size) = (&self.module.records[record], |ty| self.module.size_of(ty));
                let wider = record
                    .fields
                    .iter()
                    .filter(|it| record.is_union && size(it.ty) > size(first.ty));
                match wider.max_by_key(|it| size(it.ty)) {
                    Some(widest) => (format!(".{} = ", widest.name), widest.ty),
                    None => (String::new(), first.ty),
                }
            }
            Type::Record(_) => return "{0}".to_owned(),
            _ => return "0".to_owned(),
        };
        match self.zeros(first) {
            inner if designator.is_empty() && inner == "{0}" => inner,
            inner => format!("{{{designator}{inner}}}"),
        }
    }

    fn at_least(&self, least: Level, expr: &Expr) -> String {
        let (level, text) = self.leveled(expr);
        if level < least { bracketed(&text) } else { text }
    }

    /// As it may stand beside any operator.
    pub fn operand(&self, expr: &Expr) -> String {
        self.at_least(Level::Postfix, expr)
    }

    fn call(&self, name: &str, arguments: &[Expr]) -> String {
        self.listed(&format!("{name}("), arguments.iter().map(|it| self.expr(it)), ")")
    }

    /// For a reader, a long one is several, which C joins.
    pub fn string(&self, bytes: &[u8]) -> String {
        let fits = |bytes: &[u8]| literals::string(bytes).len() <= LONGEST_STRING;
        if !self.program.options.is_readable || fits(bytes) {
            return literals::string(bytes);
        }
        let mut pieces = Vec::<Vec<u8>>::new();
        let words = bytes.split_inclusive(|it| b" \n,".contains(it));
        for word in words.flat_map(|it| it.chunks(if fits(it) { it.len() } else { 1 })) {
            match pieces.last_mut().filter(|it| fits(&[it, word].concat())) {
                Some(piece) => piece.extend_from_slice(word),
                None => pieces.push(word.to_vec()),
            }
        }
        let pieces = pieces.iter().map(|it| literals::string(it));
        self.group(pieces.reduce(|all, it| self.spaced(all, &it)).unwrap_or_default())
    }

    fn prefix(&self, op: &str, operand: &Expr) -> (Level, String) {
        let operand = self.at_least(Level::Prefix, operand);
        let would_fuse = op.ends_with('-') && operand.starts_with('-');
        (
            Level::Prefix,
            if would_fuse { format!("{op}({operand})") } else { format!("{op}{operand}") },
        )
    }

    fn leveled(&self, expr: &Expr) -> (Level, String) {
        let postfix = |operand| self.at_least(Level::Postfix, operand);
        let text = match &expr.kind {
            ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Zero | ExprKind::Aggregate(_) => {
                return self.literal(expr);
            }
            ExprKind::String(bytes) => self.string(bytes),
            ExprKind::Local(local) => {
                self.function.map(|it| it.locals[*local].name.clone()).unwrap_or_default()
            }
            ExprKind::Global(global) => self.module.globals[*global].name.clone(),
            ExprKind::Field(whole, index) => self.field(whole, *index),
            ExprKind::Index(whole, index) => {
                postfix(whole) + &enclosed('[', &self.expr(index), ']')
            }
            ExprKind::Deref(pointer) => return self.prefix("*", pointer),
            ExprKind::AddressOf(place) => {
                return self
                    .first_of(place)
                    .map_or_else(|| self.prefix("&", place), |array| self.leveled(array));
            }
            ExprKind::Unary(UnaryOp::Negate, operand) => return self.prefix("-", operand),
            ExprKind::Unary(UnaryOp::Complement, operand) => return self.prefix("~", operand),
            ExprKind::Unary(UnaryOp::Not, operand) => return self.prefix("!", operand),
            ExprKind::Binary(op, left, right) => return self.binary(*op, left, right),
            ExprKind::Assign(place, value) => return self.assignment(place, "", value),
            ExprKind::Compound(op, place, value) => {
                return self.assignment(place, op.spelling(), value);
            }
            ExprKind::Step { place, is_increment, is_postfix } => {
                let op = if *is_increment { "++" } else { "--" };
                if !is_postfix {
                    return self.prefix(op, place);
                }
                postfix(place) + op
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                return self.conditional(condition, then, otherwise);
            }
            ExprKind::Cast { value, .. } => {
                let (cast, operand) =
                    (format!("({})", self.type_name(expr.ty)), self.at_least(Level::Prefix, value));
                let is_long = cast.len() + flat_width(&operand) > LONGEST_CAST;
                let may_break = matches!(value.kind, ExprKind::Cast { .. })
                    || is_long && matches!(value.kind, ExprKind::AddressOf(_));
                let text = if may_break {
                    self.group(self.joined(cast, &operand))
                } else {
                    cast + &operand
                };
                return (Level::Prefix, text);
            }
            ExprKind::Call(callee, arguments) if self.image_takers.contains(callee) => {
                let open = format!("{}(", self.module.functions[*callee].name);
                let close = format!("{})", super::images::ARGUMENTS);
                self.listed(&open, arguments.iter().map(|it| self.expr(it)), &close)
            }
            ExprKind::Call(callee, arguments) => {
                self.call(&self.module.functions[*callee].name, arguments)
            }
            ExprKind::Builtin(Intrinsic::Resolved(helper), arguments) => {
                self.call(&self.program.helpers[*helper].name, arguments)
            }
            ExprKind::Builtin(_, arguments) => return self.at_offset(expr.ty, arguments),
            ExprKind::Comma(exprs) => {
                let texts = exprs.iter().map(|it| self.expr(it));
                self.group(
                    texts.reduce(|list, it| self.spaced(list + ",", &it)).unwrap_or_default(),
                )
            }
            ExprKind::Sequence(..) => unreachable!("the verifier lets no sequence through"),
        };
        (Level::Postfix, text)
    }

    fn literal(&self, expr: &Expr) -> (Level, String) {
        let number = |text: String| {
            (if text.starts_with('-') { Level::Prefix } else { Level::Postfix }, text)
        };
        let cast = |text: &str| (Level::Prefix, format!("({}){text}", self.type_name(expr.ty)));
        let (integer, floating) = match expr.kind {
            ExprKind::Int(value) => (value, 0.0),
            ExprKind::Float(value) => (0, value),
            _ => (0, 0.0),
        };
        match self.module.types[expr.ty] {
            Type::Bool => number((integer != 0).to_string()),
            Type::Int(IntType::UINT)
                if self.program.options.is_readable && integer == u32::MAX.into() =>
            {
                number("0xffffffffu".to_owned())
            }
            Type::Int(int) if int.bits >= 32 => {
                number(literals::integer(integer, int, &self.tokens[expr.pos]))
            }
            Type::Void | Type::Int(_) | Type::Pointer(_) => cast(&integer.to_string()),
            Type::Double if self.is_soft_double(expr.ty) => {
                number(format!("{:#x}UL /* {floating:?} */", floating.to_bits()))
            }
            ty @ (Type::Float | Type::Double) => {
                number(literals::floating(floating, ty == Type::Double, self.is_in_table))
            }
            Type::Record(_) | Type::Array { .. } => cast(&self.initializer(expr)),
        }
    }

    /// The array whose first element a place is.
    fn first_of<'e>(&self, place: &'e Expr) -> Option<&'e Expr> {
        let ExprKind::Index(array, index) = &place.kind else { return None };
        (matches!(index.kind, ExprKind::Int(0)) && self.module.pointer(array.ty).is_none())
            .then_some(array)
    }

    fn field(&self, whole: &Expr, index: usize) -> String {
        let name = self.module.record(whole.ty).map_or("", |record| &record.fields[index].name);
        let is_lone =
            |array: &&Expr| matches!(self.module.types[array.ty], Type::Array { length: 1, .. });
        match (&whole.kind, self.first_of(whole).filter(is_lone)) {
            (ExprKind::Deref(pointer), _) => {
                format!("{}->{name}", self.at_least(Level::Postfix, pointer))
            }
            (_, Some(array)) => format!("{}->{name}", self.at_least(Level::Postfix, array)),
            _ => format!("{}.{name}", self.at_least(Level::Postfix, whole)),
        }
    }

    fn binary(&self, op: BinaryOp, left: &Expr, right: &Expr) -> (Level, String) {
        let outer = Level::of(op);
        let operand = |operand: &Expr, is_left| {
            let (level, text) = self.leveled(operand);
            let is_doubted_not = is_left
                && text.trim_start_matches(is_mark).starts_with('!')
                && outer > Level::And
                && outer < Level::Shift;
            match level.is_clear_within(outer, is_left) && !is_doubted_not {
                true if level == outer => ungrouped(text),
                true => text,
                false => bracketed(&text),
            }
        };
        let first = operand(left, true) + " " + op.spelling();
        (outer, self.group(self.spaced(first, &operand(right, false))))
    }

    fn assignment(&self, place: &Expr, op: &str, value: &Expr) -> (Level, String) {
        (Level::Assignment, self.assigned(format!("{} {op}=", self.expr(place)), &self.expr(value)))
    }

    fn conditional(&self, condition: &Expr, then: &Expr, otherwise: &Expr) -> (Level, String) {
        let (level, mut test) = self.leveled(condition);
        if !matches!(
            level,
            Level::Or
                | Level::And
                | Level::Equality
                | Level::Relation
                | Level::Prefix
                | Level::Postfix
        ) {
            test = bracketed(&test);
        }
        let (then, otherwise) =
            (self.at_least(Level::Or, then), self.at_least(Level::Conditional, otherwise));
        let arms = self.spaced(format!("? {then}"), &format!(": {otherwise}"));
        (Level::Conditional, self.group(self.spaced(test, &arms)))
    }

    /// The macro cannot spell a pointer to an array.
    fn at_offset(&self, ty: TypeId, arguments: &[Expr]) -> (Level, String) {
        let call = |pointee: &str| {
            let items =
                [pointee.to_owned()].into_iter().chain(arguments.iter().map(|it| self.expr(it)));
            self.listed(&format!("{}(", helpers::name(Intrinsic::AtOffset)), items, ")")
        };
        let pointer = self.module.pointer(ty);
        match pointer.filter(|it| !matches!(self.module.types[it.pointee], Type::Array { .. })) {
            Some(pointer) => (Level::Postfix, call(&self.pointee_name(pointer))),
            None => (Level::Prefix, format!("({}){}", self.type_name(ty), call("void"))),
        }
    }
}

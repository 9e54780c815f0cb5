//! Random expressions that have no effects and no undefined behaviour.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Type {
    Bool,
    Char,
    Uchar,
    Short,
    Ushort,
    // From here on, C++ converts two operands to the later of their types.
    Int,
    Uint,
    Long,
    Ulong,
    Float,
    Double,
}

use Type::*;

const TYPES: [(Type, &str); 11] = [
    (Bool, "bool"),
    (Char, "signed char"),
    (Uchar, "unsigned char"),
    (Short, "short"),
    (Ushort, "unsigned short"),
    (Int, "int"),
    (Uint, "unsigned"),
    (Long, "long long"),
    (Ulong, "unsigned long long"),
    (Float, "float"),
    (Double, "double"),
];

const EDGES: [u64; 10] = [0, 1, 2, 7, 31, 0x80, 0xffff, 0x7fff_ffff, 0x8000_0000, u64::MAX];

impl Type {
    pub fn random(rng: &mut Rng) -> Self {
        pick(rng, &TYPES).0
    }

    pub fn name(self) -> &'static str {
        TYPES[self as usize].1
    }

    pub fn is_real(self) -> bool {
        self >= Float
    }

    pub fn literal(self, rng: &mut Rng) -> String {
        let bits = if rng.bool() { pick(rng, &EDGES) } else { rng.u64(..) >> rng.u32(..64) };
        let real = f64::from(rng.i32(-4000..4000)) / 100.0;
        match self {
            Bool => rng.bool().to_string(),
            Int => format!("({})", (bits as i32).max(-i32::MAX)),
            Uint => format!("{}u", bits as u32),
            Float => format!("({real:?}f)"),
            Double => format!("({real:?})"),
            _ => format!("(({}){bits:#x}ull)", self.name()),
        }
    }
}

pub fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}

#[derive(Clone)]
pub struct Value {
    pub text: String,
    pub ty: Type,
}

impl Value {
    pub fn new(ty: Type, text: impl Into<String>) -> Self {
        Self { text: text.into(), ty }
    }

    /// A form that may be assigned to a `ty`.
    pub fn fit_for(self, ty: Type) -> Self {
        match self.ty.is_real() && !ty.is_real() {
            true => Self::new(Int, format!("(int)bounded({})", self.text)),
            false => self,
        }
    }

    pub fn cast(self, ty: Type) -> Self {
        Self::new(ty, format!("(({}){})", ty.name(), self.fit_for(ty).text))
    }

    fn binary(self, operator: &str, right: &Self) -> Self {
        let text = format!("({} {operator} {})", self.text, right.text);
        Self::new(self.ty.max(right.ty).max(Int), text)
    }
}

/// What code can name.
#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Value>,
    pub constants: Vec<Value>,
    /// Each points to four words that only this thread uses.
    pub pointers: Vec<String>,
    /// These too, or to four words that never change.
    pub views: Vec<String>,
}

pub struct Expressions<'a> {
    pub rng: &'a mut Rng,
    pub scope: &'a Scope,
}

impl Expressions<'_> {
    pub fn any(&mut self, depth: u32) -> Value {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(depth) };
        match self.rng.u32(..12) {
            0..=3 => self.arithmetic(depth),
            4 => {
                let operator = pick(self.rng, &["&", "|", "^"]);
                self.integer(depth).binary(operator, &self.integer(depth))
            }
            5 => self.shift(depth),
            6 => self.division(depth),
            7 => Value::new(Bool, self.condition(depth)),
            8 => {
                let (test, yes, no) = (self.condition(depth), self.any(depth), self.any(depth));
                let ty = if yes.ty == no.ty { yes.ty } else { yes.ty.max(no.ty).max(Int) };
                Value::new(ty, format!("({test} ? {} : {})", yes.text, no.text))
            }
            9 => self.any(depth).cast(Type::random(self.rng)),
            10 => self.unary(depth),
            _ => self.leaf(depth),
        }
    }

    pub fn integer(&mut self, depth: u32) -> Value {
        self.any(depth).fit_for(Int)
    }

    pub fn condition(&mut self, depth: u32) -> String {
        match (self.rng.u32(..5), depth.checked_sub(1)) {
            (0, Some(depth)) => {
                let operator = pick(self.rng, &["&&", "||", "&& !"]);
                format!("({} {operator} {})", self.condition(depth), self.condition(depth))
            }
            (1 | 2, _) => {
                let operator = pick(self.rng, &["<", "<=", ">", ">=", "!="]);
                self.any(depth).binary(operator, &self.any(depth)).text
            }
            _ => format!("({} % 3 == 1)", self.any(depth).cast(Uint).text),
        }
    }

    /// A word or a byte behind a pointer.
    pub fn element(&mut self, pointer: &str, qualifier: &str, depth: u32) -> Value {
        let index = self.integer(depth).text;
        match self.rng.u32(..5) {
            0 => Value::new(Uchar, format!("(({qualifier}unsigned char*){pointer})[{index} & 15]")),
            1 => Value::new(Uint, format!("(*{pointer})")),
            _ => Value::new(Uint, format!("{pointer}[{index} & 3]")),
        }
    }

    fn leaf(&mut self, depth: u32) -> Value {
        let Scope { variables, constants, pointers, views } = self.scope;
        match self.rng.u32(..8) {
            0..=2 if !variables.is_empty() => pick(self.rng, variables),
            3 | 4 if depth > 0 && !pointers.is_empty() => {
                let pointer = pick(self.rng, &[&pointers[..], views].concat());
                self.element(&pointer, "const ", depth - 1)
            }
            7 => {
                let ty = Type::random(self.rng);
                Value::new(ty, ty.literal(self.rng))
            }
            _ => pick(self.rng, constants),
        }
    }

    /// Signed operands are cut down until they cannot overflow.
    fn arithmetic(&mut self, depth: u32) -> Value {
        let (mut left, mut right) = (self.any(depth), self.any(depth));
        match left.ty.max(right.ty) {
            Long => (left, right) = (left.cast(Int).cast(Long), right.cast(Int)),
            ty if ty <= Int => (left, right) = (left.cast(Short), right.cast(Short)),
            _ => {}
        }
        left.binary(pick(self.rng, &["+", "-", "*"]), &right)
    }

    fn shift(&mut self, depth: u32) -> Value {
        let (value, count) = (self.integer(depth), self.integer(depth).text);
        let (ty, most) = (value.ty.max(Int), if value.ty >= Long { 63 } else { 31 });
        let operator = if matches!(ty, Uint | Ulong) && self.rng.bool() { "<<" } else { ">>" };
        Value::new(ty, format!("({} {operator} ({count} & {most}))", value.text))
    }

    fn division(&mut self, depth: u32) -> Value {
        let (left, right) = (self.any(depth), self.any(depth));
        if left.ty.is_real() {
            return left.binary("/", &right);
        }
        let sign = pick(self.rng, &["", "-"]);
        let divisor = Value::new(Int, format!("{sign}({} + 2)", right.cast(Uchar).text));
        left.binary(pick(self.rng, &["/", "%"]), &divisor)
    }

    fn unary(&mut self, depth: u32) -> Value {
        let Value { text, ty } = self.any(depth);
        let text = match ty {
            Float if self.rng.bool() => format!("sqrtf(fabsf({text}))"),
            Double if self.rng.bool() => format!("sqrt(fabs({text}))"),
            Bool | Int | Long => format!("(~+{text})"),
            _ => format!("(-{text})"),
        };
        Value::new(ty.max(Int), text)
    }
}

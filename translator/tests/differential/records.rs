//! Random structs of numbers, pointers, arrays and other structs.

use std::rc::Rc;

use fastrand::Rng;

use crate::expressions::{Scope, Type, Value};

pub struct Record {
    pub name: String,
    fields: Vec<(Field, Option<usize>)>,
}

enum Field {
    Number(Type),
    Pointer,
    Record(Rc<Record>),
}

impl Record {
    /// Appends its definition to `out`, after those of its parts.
    pub fn random(rng: &mut Rng, name: String, depth: u32, out: &mut String) -> Rc<Self> {
        let mut fields = Vec::new();
        let mut text = format!("struct {name} {{\n");
        for index in 0..rng.usize(2..5) {
            let field = match rng.u32(..5) {
                0 | 1 if depth > 0 => {
                    Field::Record(Self::random(rng, format!("{name}_{index}"), depth - 1, out))
                }
                0 | 2 => Field::Pointer,
                _ => Field::Number(Type::random(rng)),
            };
            let length = (rng.u32(..4) == 0).then(|| rng.usize(1..3));
            let ty = match &field {
                Field::Number(ty) => ty.name(),
                Field::Pointer => "unsigned*",
                Field::Record(record) => &record.name,
            };
            let bounds = length.map_or(String::new(), |length| format!("[{length}]"));
            text += &format!("  {ty} f{index}{bounds};\n");
            fields.push((field, length));
        }
        *out += &format!("{text}}};\n");
        Rc::new(Self { name, fields })
    }

    /// Its pointers lead into the regions of `memory`.
    pub fn initializer(&self, rng: &mut Rng) -> String {
        let mut part = |field: &Field| match field {
            Field::Number(ty) => ty.literal(rng),
            Field::Pointer => format!("memory.regions[{}]", rng.u32(..4)),
            Field::Record(record) => record.initializer(rng),
        };
        let parts = self.fields.iter().map(|(field, length)| match length {
            Some(length) => braced((0..*length).map(|_| part(field))),
            None => part(field),
        });
        braced(parts)
    }

    /// Adds the numbers and the pointers in `object` to a scope, and lists the structs in it.
    pub fn expose(
        self: &Rc<Self>,
        object: &str,
        scope: &mut Scope,
        objects: &mut Vec<(String, Rc<Self>)>,
    ) {
        objects.push((object.to_owned(), self.clone()));
        for (index, (field, length)) in self.fields.iter().enumerate() {
            let element = length.map_or(String::new(), |length| format!("[{}]", length - 1));
            let text = format!("{object}.f{index}{element}");
            match field {
                Field::Number(ty) => scope.variables.push(Value::new(*ty, text)),
                Field::Pointer => scope.pointers.push(format!("({text} + slot())")),
                Field::Record(record) => record.expose(&text, scope, objects),
            }
        }
    }
}

fn braced(parts: impl Iterator<Item = String>) -> String {
    format!("{{{}}}", parts.collect::<Vec<_>>().join(", "))
}

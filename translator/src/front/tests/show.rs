//! Prints syntax with its structure explicit: `(+ a (* b c))`, `ptr(const(Int))`.

use crate::front::ast::{
    Argument, Declarator, Expr, ExprKind, FunctionType, Initializer, Lambda, Name, Simple, Type,
    TypeKind, Word,
};

pub fn join<T>(items: impl IntoIterator<Item = T>, show: impl FnMut(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}

fn name(name: &Name) -> String {
    let segments = name.segments.iter().map(|segment| {
        let word = match &segment.word {
            Word::Plain(word) => word.to_string(),
            Word::Destructor => "~".into(),
            Word::Conversion(target) => format!("operator {}", ty(target)),
            Word::Decltype(value) => format!("decltype({})", expr(value)),
        };
        let arguments = segment.arguments.as_ref();
        word + &arguments.map_or(String::new(), |list| format!("<{}>", join(list, argument)))
    });
    let root = name.is_global.then(String::new);
    root.into_iter().chain(segments).collect::<Vec<_>>().join("::")
}

fn argument(value: &Argument) -> String {
    match value {
        Argument::Type(value) => format!("type {}", ty(value)),
        Argument::Expr(value) => expr(value),
        Argument::Expansion(pattern, names) => format!("{}...{names:?}", argument(pattern)),
    }
}

pub fn ty(value: &Type) -> String {
    match &value.kind {
        TypeKind::Fundamental(kind) => format!("{kind:?}"),
        TypeKind::Named(value) => name(value),
        TypeKind::Elaborated(value) => format!("struct {}", name(value)),
        TypeKind::Defined(_) => "defined".into(),
        TypeKind::Auto => "auto".into(),
        TypeKind::DecltypeAuto => "decltype(auto)".into(),
        TypeKind::Decltype(value) => format!("decltype({})", expr(value)),
        TypeKind::Trait(word, arguments) => format!("{word}({})", join(arguments, argument)),
        TypeKind::Qualified(qualifiers, inner) => {
            format!("{}({})", if qualifiers.is_const { "const" } else { "volatile" }, ty(inner))
        }
        TypeKind::Pointer(inner) => format!("ptr({})", ty(inner)),
        TypeKind::MemberPointer { class, member } => {
            format!("{}::ptr({})", name(class), ty(member))
        }
        TypeKind::LvalueReference(inner) => format!("ref({})", ty(inner)),
        TypeKind::RvalueReference(inner) => format!("rref({})", ty(inner)),
        TypeKind::Array(inner, length) => {
            format!("[{}]{}", join(length.as_deref(), expr), ty(inner))
        }
        TypeKind::Function(value) => function(value),
        TypeKind::Complex(inner) => format!("complex({})", ty(inner)),
    }
}

fn function(value: &FunctionType) -> String {
    let parameters = join(&value.parameters, |parameter| {
        let pack = if parameter.pack.is_some() { "..." } else { "" };
        let default = if parameter.default.is_some() { " =" } else { "" };
        format!("{}{pack} {}{default}", ty(&parameter.ty), parameter.name).trim_end().into()
    });
    let marks = [
        (value.is_variadic, " variadic"),
        (value.qualifiers.is_const, " const"),
        (value.reference.is_some(), " ref"),
        (value.trailing_result.is_some(), " trailing"),
    ];
    let marks: String = marks.iter().filter(|mark| mark.0).map(|mark| mark.1).collect();
    format!("fn({parameters}){marks} -> {}", ty(&value.result))
}

pub fn expr(value: &Expr) -> String {
    match &value.kind {
        ExprKind::Integer(value, kind) => format!("{value}:{kind:?}"),
        ExprKind::Floating(value, kind) => format!("{value:?}:{kind:?}"),
        ExprKind::String(bytes) => format!("\"{}\"", bytes.escape_ascii()),
        ExprKind::Nullptr => "nullptr".into(),
        ExprKind::This => "this".into(),
        ExprKind::Name(value) => name(value),
        ExprKind::Parenthesized(inner) => format!("(group {})", expr(inner)),
        ExprKind::Prefix(operator, operand) => format!("({operator} {})", expr(operand)),
        ExprKind::Postfix(operator, operand) => format!("(post{operator} {})", expr(operand)),
        ExprKind::Binary(operator, a, b) => format!("({operator} {} {})", expr(a), expr(b)),
        ExprKind::Conditional(a, b, c) => format!("(? {} {} {})", expr(a), expr(b), expr(c)),
        ExprKind::Call(callee, values) => {
            format!("(call {} [{}])", expr(callee), join(values, expr))
        }
        ExprKind::Subscript(array, index) => format!("(index {} {})", expr(array), expr(index)),
        ExprKind::Member { object, is_arrow, name: member } => {
            format!("({} {} {})", if *is_arrow { "->" } else { "." }, expr(object), name(member))
        }
        ExprKind::Cast(kind, target, value) => format!("({kind:?} {} {})", ty(target), expr(value)),
        ExprKind::Construct(target, values) => {
            format!("(make {} {})", ty(target), initializer(values))
        }
        ExprKind::List(values) => format!("{{{}}}", join(values, expr)),
        ExprKind::Designated(field, value) => format!(".{field} = {}", expr(value)),
        ExprKind::Expansion(pattern, names) => format!("{}...{names:?}", expr(pattern)),
        ExprKind::Fold { operator, pattern, initial, is_left, .. } => {
            let side = if *is_left { "left" } else { "right" };
            format!("({side} {operator} {} [{}])", expr(pattern), join(initial.as_deref(), expr))
        }
        ExprKind::SizeOf(operand) => format!("(sizeof {})", argument(operand)),
        ExprKind::AlignOf(operand) => format!("(alignof {})", argument(operand)),
        ExprKind::SizeOfPack(pack) => format!("(count {pack})"),
        ExprKind::Noexcept(operand) => format!("(noexcept {})", expr(operand)),
        ExprKind::Trait(word, arguments) => format!("({word} {})", join(arguments, argument)),
        ExprKind::OffsetOf(class, member) => format!("(offsetof {} {})", ty(class), expr(member)),
        ExprKind::New { placement, ty: target, initializer: values } => {
            let values = join(values.as_deref(), initializer);
            format!("(new [{}] {} {values})", join(placement, expr), ty(target))
        }
        ExprKind::Launch { kernel, configuration, arguments } => {
            let (how, with) = (join(configuration, expr), join(arguments, expr));
            format!("(launch {} [{how}] {with})", expr(kernel))
        }
        ExprKind::Delete { is_array, pointer } => {
            format!("(delete{} {})", if *is_array { "[]" } else { "" }, expr(pointer))
        }
        ExprKind::Lambda(value) => lambda(value),
        ExprKind::Statements(_) => "statements".into(),
        ExprKind::Requires(_, requirements) => format!("requires {}", requirements.len()),
        ExprKind::Unsupported(what) => format!("unsupported {what}"),
    }
}

fn lambda(value: &Lambda) -> String {
    let captures = join(&value.captures, |capture| {
        format!("{:?} {}({})", capture.mode, capture.name, join(&capture.initializer, expr))
    });
    let mutable = if value.is_mutable { "mutable " } else { "" };
    format!(
        "(lambda {:?} [{captures}] {mutable}{})",
        value.default_capture,
        function(&value.signature)
    )
}

fn initializer(value: &Initializer) -> String {
    match value {
        Initializer::Equals(value) => format!("= {}", expr(value)),
        Initializer::Parentheses(values) => format!("[{}]", join(values, expr)),
        Initializer::Braces(list) => expr(list),
    }
}

pub fn declarator(value: &Declarator) -> String {
    let attributes = value.attributes.iter().map(|attribute| format!(" @{}", attribute.name));
    let initializer = value.initializer.iter().map(|value| format!(" {}", initializer(value)));
    let rest: String = attributes.chain(initializer).collect();
    format!("{}{}: {}{rest}", value.name, value.bindings.join("+"), ty(&value.ty))
}

pub fn simple(value: &Simple) -> String {
    match value {
        Simple::Expr(value) => expr(value),
        Simple::Declaration { declarators, .. } => format!("let {}", join(declarators, declarator)),
        Simple::Item => "item".into(),
        Simple::Asm(asm) => {
            let operand =
                |(constraint, value): &(String, Expr)| format!("{constraint} {}", expr(value));
            let (outputs, inputs) = (join(&asm.outputs, operand), join(&asm.inputs, operand));
            format!("asm {} [{outputs}] [{inputs}] [{}]", asm.template, asm.clobbers.join(", "))
        }
    }
}

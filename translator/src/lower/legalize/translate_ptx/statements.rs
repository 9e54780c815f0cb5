//! The structure of one `asm` statement: its scopes, its registers and its labels.
//!
//! A register lasts to the end of its braces, which may lie in a later `asm` statement. A label is
//! known only within its own.

use super::Result;
use super::registers::{Registers, Scope};
use super::syntax::{self, Statement};
use crate::ir::*;
use rustc_hash::FxHashSet;
use std::mem;

impl Registers<'_> {
    /// Adds to `lasting` the declarations of the registers that later statements may name.
    pub fn translate(mut self, asm: &Asm, lasting: &mut Block) -> Result<Block> {
        let statements = syntax::parse(&asm.template)?;
        let stores = self.bind(asm, &statements);
        let mut start = mem::take(&mut self.out);
        let has_labels = statements.iter().any(|it| matches!(it, Statement::Label(_)));
        self.scopes.iter_mut().for_each(|scope| scope.labels.clear());
        self.name_labels(&statements);
        let mut placed = FxHashSet::default();
        for (index, statement) in statements.iter().enumerate() {
            let rest = &statements[index + 1..];
            match statement {
                Statement::Open => {
                    self.scopes.push(Scope::default());
                    self.name_labels(rest);
                }
                Statement::Close if self.scopes.len() == 1 => {
                    return Err("its braces do not match".to_owned());
                }
                Statement::Close => {
                    self.scopes.pop();
                    self.name_labels(rest);
                }
                Statement::Registers { ty, names } => {
                    let ends_here = in_scope(rest).any(|it| *it == Statement::Close);
                    self.declare(ty, names, if ends_here { &mut start } else { lasting })?;
                }
                Statement::Label(name) => {
                    let label = self.label(name)?;
                    if !placed.insert(label.clone()) {
                        return Err(format!("the label `{name}` is defined twice"));
                    }
                    self.out.push(Stmt::new(self.pos, StmtKind::Label(label)));
                }
                // No jump may pass a declaration.
                Statement::Instruction(instruction) if has_labels => {
                    let block = self.apart(|this| this.instruction(instruction))?;
                    let declares = block.iter().any(|it| matches!(it.kind, StmtKind::Declare(..)));
                    match declares {
                        true => self.out.push(Stmt::new(self.pos, StmtKind::Block(block))),
                        false => self.out.extend(block),
                    }
                }
                Statement::Instruction(instruction) => self.instruction(instruction)?,
            }
        }
        Ok([start, self.out, stores].concat())
    }

    /// Gives the statements that something makes, in place of adding them.
    pub fn apart(&mut self, make: impl FnOnce(&mut Self) -> Result<()>) -> Result<Block> {
        let start = self.out.len();
        make(self)?;
        Ok(self.out.split_off(start))
    }

    pub fn label(&self, name: &str) -> Result<String> {
        let found = self.scopes.iter().rev().find_map(|scope| scope.labels.get(name));
        found.cloned().ok_or(format!("`{name}` is no label of this statement"))
    }

    /// Makes known the labels that are still to come in the innermost scope.
    fn name_labels(&mut self, rest: &[Statement]) {
        for statement in in_scope(rest) {
            if let (Statement::Label(name), Some(scope)) = (statement, self.scopes.last_mut()) {
                scope.labels.entry((*name).to_owned()).or_insert_with(|| {
                    self.needs.labels += 1;
                    // No label of the user's has a space in it.
                    format!("ptx {} {}", identifier(name), self.needs.labels)
                });
            }
        }
    }

    fn declare(&mut self, ty: &str, names: &[String], out: &mut Block) -> Result<()> {
        let ty = self.type_named(ty)?;
        for name in names {
            let zero = self.zero(ty);
            let (declaration, register) =
                self.locals.declare(format!("r_{}", identifier(name)), zero);
            out.push(declaration);
            if let Some(scope) = self.scopes.last_mut() {
                scope.registers.insert(name.replace("%%", "%"), register);
            }
        }
        Ok(())
    }
}

/// The statements that lie directly in the scope in hand, with the brace that closes it.
fn in_scope<'s, 't>(rest: &'s [Statement<'t>]) -> impl Iterator<Item = &'s Statement<'t>> {
    let depths = rest.iter().scan(0, |depth, statement| {
        let before = *depth;
        *depth +=
            i32::from(*statement == Statement::Open) - i32::from(*statement == Statement::Close);
        (before >= 0).then_some((before, statement))
    });
    depths.filter_map(|(depth, statement)| (depth == 0).then_some(statement))
}

fn identifier(name: &str) -> String {
    name.replace(['%', '$', '.', ':'], "")
}

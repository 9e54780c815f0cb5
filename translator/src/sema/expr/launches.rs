//! Launches from kernels. Each becomes a call of the headers' function that queues it for the host.

use super::{Init, Operand, Value};
use crate::front::ast;
use crate::front::token::Pos;
use crate::ir::{self, ExprKind};
use crate::sema::Sema;
use crate::sema::error::{Error, Result, invalid, unsupported};
use crate::sema::functions::{Call, InstanceId};
use crate::sema::names::ScopeId;
use crate::sema::types::Ty;

/// A kernel that device code launches.
#[derive(Clone, Copy)]
pub(in crate::sema) struct Child {
    pub kernel: InstanceId,
    /// The constant in which the device link puts its index in the container.
    pub index: ir::GlobalId,
    /// Whether this file has it only for that.
    pub is_added: bool,
}

pub const LAUNCH_NEEDS_LINK: &str = "a launch from device code needs a device link";
/// The headers have it only under `-rdc=true`.
const CONFIGURE: &str = "__culantro_configure";

impl Sema<'_> {
    pub(super) fn launch_expression(
        &mut self,
        kernel: &ast::Expr,
        configuration: &[ast::Expr],
        arguments: &[ast::Expr],
        scope: ScopeId,
    ) -> Result<Value> {
        let pos = kernel.pos;
        if !self.linkage.is_relocatable || self.header_entity(CONFIGURE)?.is_none() {
            let help = "build an object or a program with `culantro cc -rdc=true`";
            return Err(Error::invalid(pos, LAUNCH_NEEDS_LINK).fatal().help(help));
        }
        let Operand::Functions(set) = self.operand(kernel, scope)? else {
            return unsupported(pos, "a launch through a pointer");
        };
        let (configuration, given) =
            (self.operands(configuration, scope)?, self.operands(arguments, scope)?);
        let call = Call { explicit: set.explicit.as_deref(), ..Call::new(pos, None, &given) };
        let kernel = self.resolve_overload(&set.name, &set.decls, call)?;
        if !self.decl_of(kernel).flags.global {
            return invalid(pos, format!("`{}` is not a kernel", set.name));
        }
        if self.body.is_unevaluated {
            return Ok(self.placeholder(Ty::VOID, pos));
        }
        let mut passed = vec![
            self.child_index(kernel, pos)?.into(),
            self.call_header_function(CONFIGURE, configuration, pos)?.into(),
        ];
        let mut given = given.into_iter();
        for parameter in self.instances[kernel].parameters.clone().iter() {
            let argument = match (given.next(), parameter.default) {
                (Some(argument), _) => argument,
                (None, Some(default)) => self.defaulted_operand(kernel, default, pos)?,
                (None, None) => return invalid(pos, "this launch has too few arguments"),
            };
            passed.push(
                self.initialize(parameter.ty.unqualified(), Init::Copy(argument), pos)?.into(),
            );
        }
        self.call_header_function("__culantro_launch", passed, pos)
    }

    fn child_index(&mut self, kernel: InstanceId, pos: Pos) -> Result<Value> {
        let ty = self.ir_type(Ty::INT);
        let index = match self.children.iter().find(|it| it.kernel == kernel) {
            Some(known) => known.index,
            None => {
                let name = format!("{}_index", self.decl_of(kernel).name);
                let index = self.module.globals.add(ir::Global {
                    initializer: Some(ir::Expr::int(pos, ty, 0)),
                    ..ir::Global::new(name, pos, ty, ir::Storage::ReadOnly)
                });
                self.global_types.insert(index, Ty::INT);
                self.global_scopes.insert(index, self.global);
                let is_added = self.definition_of(kernel)?.is_some() && {
                    let function = self.function_for(kernel, pos)?;
                    self.module.kernels.iter().all(|it| it.function != function)
                };
                if is_added {
                    self.add_kernel(kernel)?;
                }
                self.children.push(Child { kernel, index, is_added });
                index
            }
        };
        Ok(Value::prvalue(Ty::INT, ir::Expr::new(pos, ty, ExprKind::Global(index))))
    }
}

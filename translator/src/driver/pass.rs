//! The two passes over a CUDA file, from their preprocessed text to what the host launches.

use std::ffi::OsString;
use std::path::Path;

use super::compiler::Compiler;
use super::{Error, Result, report};
use crate::diagnostic::Diagnostic;
use crate::front::{Unit, lex};
use crate::host::lambdas::{self, Captures};
use crate::host::lenient_names;
use crate::host::registrations::{self, Registration};
use crate::host::{self, Rewritten, attributes, host_calls, texture_references, warp_size};

/// A preprocessed text, less its device lambdas, and its index.
pub struct Indexed {
    pub text: Vec<u8>,
    pub unit: Unit,
    pub captures: Captures,
}

impl Indexed {
    pub fn new(text: Vec<u8>) -> Result<Self> {
        let (mut unit, mut text) = (index(&text)?, text);
        for respell in [attributes::respell, warp_size::respell, texture_references::respell] {
            if let Some(respelt) = respell(&text, &unit) {
                (unit, text) = (index(&respelt)?, respelt);
            }
        }
        match lambdas::hoist(&text, &unit) {
            Ok(None) => Ok(Self { text, unit, captures: Captures::default() }),
            Ok(Some((text, captures))) => Ok(Self { unit: index(&text)?, text, captures }),
            Err(error) => Err(report::render(&unit.tokens, vec![error])),
        }
    }
}

fn index(text: &[u8]) -> Result<Unit> {
    match lex::tokenize(text) {
        Ok(tokens) => Ok(Unit::new(tokens)),
        Err(malformed) => Err(report::render(&malformed.tokens, vec![malformed.diagnostic])),
    }
}

pub struct HostPass {
    pub unit: Unit,
    pub captures: Captures,
    pub rewritten: Rewritten,
}

impl HostPass {
    /// `extra` are further arguments of the preprocessor.
    pub fn new(compiler: &Compiler, file: &Path, extra: &[OsString]) -> Result<Self> {
        Self::from_text(compiler, compiler.preprocess_host(file, extra)?)
    }

    pub fn from_text(compiler: &Compiler, text: Vec<u8>) -> Result<Self> {
        let Indexed { text, unit, captures } = Indexed::new(text)?;
        let rewritten = host::rewrite(&text, &unit, compiler.options.relocatable)
            .map_err(|errors| report::render(&unit.tokens, errors))?;
        Ok(Self { unit, captures, rewritten })
    }

    /// Compiles the rewritten text.
    pub fn assembly(&self, compiler: &Compiler) -> Result<Vec<u8>> {
        compiler.assembly(&self.rewritten.text).or_else(|error| self.reconsider(compiler, &error))
    }

    /// Follows up a failure to compile it, which may be only for calls that nvcc lets through.
    pub fn reconsider(&self, compiler: &Compiler, error: &Error) -> Result<Vec<u8>> {
        let Rewritten { text, exemptions, .. } = &self.rewritten;
        let refused =
            host_calls::refused(&self.unit, &self.captures, exemptions, &error.to_string());
        if lenient_names::only_changes_meaning(&error.to_string()) {
            compiler.assembly_with(&host_calls::unguarded(text), &["-fpermissive", "-w"])
        } else if refused.is_empty() {
            compiler.assembly(&host_calls::unguarded(text))
        } else {
            Err(self.report(refused))
        }
    }

    /// `assembly` is what the host compiler made of the rewritten text.
    pub fn registrations(&self, assembly: &[u8]) -> Result<Vec<Registration>> {
        registrations::read(assembly, &self.rewritten.definitions)
            .map_err(|errors| self.report(errors))
    }

    pub fn report(&self, errors: Vec<Diagnostic>) -> Error {
        report::render(&self.unit.tokens, errors)
    }
}

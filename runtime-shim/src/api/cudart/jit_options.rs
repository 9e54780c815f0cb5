//! The options of a call that loads device code. Most are hints for a compiler of PTX. The others
//! say where to write how the call went.

use std::time::Instant;

use super::{List, Out};
use crate::error::{Code, Error, Result, require};
use crate::state::constants::*;

/// Each option's key, and the place of its value, which the call may overwrite.
pub struct JitOptions(Vec<(u32, usize)>);

impl JitOptions {
    /// The values must last as long as it does.
    pub fn new(keys: &List<u32>, values: &List<usize>, count: u32) -> Result<JitOptions> {
        let (keys, values) = (keys.first(count as usize)?, values.first(count as usize)?);
        require(keys.iter().all(|&key| key < CU_JIT_NUM_OPTIONS))?;
        let mut pairs = keys.iter().zip(values);
        if pairs.any(|(&key, &value)| key == CU_JIT_GLOBAL_SYMBOL_COUNT && value != 0) {
            let message = "Culantro does not support binding a module's symbols to host addresses";
            return Err(Code::NotSupported.because(message));
        }
        let places = values.iter().map(|it| std::ptr::from_ref(it) as usize);
        Ok(JitOptions(keys.iter().copied().zip(places).collect()))
    }

    /// Does the work, and writes its time and its logs.
    pub fn report<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let start = Instant::now();
        let outcome = work();
        if let Some(place) = self.place(CU_JIT_WALL_TIME) {
            Out(place.cast()).offer(start.elapsed().as_secs_f32() * 1000.0);
        }
        let error = outcome.as_ref().err().map(Error::to_string).unwrap_or_default();
        self.write_log(CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "");
        self.write_log(CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, &error);
        outcome
    }

    fn place(&self, key: u32) -> Option<*mut usize> {
        self.0.iter().rfind(|it| it.0 == key).map(|it| it.1 as *mut usize)
    }

    /// The size comes in as the buffer's, and goes out as the text's. So a link's later calls find
    /// the buffer's size only because an empty text leaves it.
    fn write_log(&self, buffer: u32, size: u32, text: &str) {
        let Some((buffer, size)) = self.place(buffer).zip(self.place(size)) else { return };
        // SAFETY: both are in the program's array of values.
        let (buffer, room) = unsafe { (Out(buffer.read() as *mut u8), size.read() as u32) };
        if buffer.put_text(text, room as usize).is_ok() && !text.is_empty() {
            Out(size).offer(text.len().min(room as usize - 1));
        }
    }
}

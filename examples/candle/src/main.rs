//! Runs real models on candle's CUDA back end, and checks them against its CPU back end.
//!
//! Nothing here knows of Culantro. `docs/nvrtc.md` says how to run it.

mod embed;
mod generate;
mod time;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use tokenizers::Tokenizer;

const USAGE: &str = "usage: embed FOLDER TEXT... | generate FOLDER PROMPT COUNT | time";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let words: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let cuda = Device::new_cuda(0)?;
    match words[..] {
        ["embed", folder, ref texts @ ..] => embed::run(&Model(folder.into()), texts, &cuda)?,
        ["generate", folder, prompt, count] => {
            generate::run(&Model(folder.into()), prompt, count.parse()?, &cuda)?
        }
        ["time"] => return time::run(&cuda),
        _ => bail!(USAGE),
    }
    println!("PASS");
    Ok(())
}

/// A folder with a model's `config.json`, `tokenizer.json` and `model.safetensors`.
struct Model(PathBuf);

impl Model {
    fn read(&self, name: impl AsRef<Path>) -> Result<Vec<u8>> {
        let path = self.0.join(name);
        std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
    }

    fn tokenizer(&self) -> Result<Tokenizer> {
        let tokenizer = Tokenizer::from_bytes(self.read("tokenizer.json")?);
        let mut tokenizer = tokenizer.map_err(anyhow::Error::from_boxed)?;
        tokenizer.with_padding(None);
        Ok(tokenizer)
    }

    fn weights(&self, device: &Device) -> Result<VarBuilder<'static>> {
        let bytes = self.read("model.safetensors")?;
        Ok(VarBuilder::from_buffered_safetensors(bytes, DType::F32, device)?)
    }
}

fn tokens(tokenizer: &Tokenizer, text: &str) -> Result<Vec<u32>> {
    Ok(tokenizer.encode(text, true).map_err(anyhow::Error::from_boxed)?.get_ids().into())
}

/// The largest difference, which must be within the tolerance. A NaN is not.
fn compare(got: &Tensor, want: &Tensor, tolerance: f32) -> Result<f32> {
    let differences = (got.to_device(&Device::Cpu)? - want)?.abs()?.flatten_all()?.to_vec1()?;
    let largest = differences.into_iter().max_by(f32::total_cmp).unwrap_or(0.0);
    ensure!(largest <= tolerance, "the two back ends differ by {largest}");
    Ok(largest)
}

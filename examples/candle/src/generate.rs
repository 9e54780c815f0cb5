//! Greedy text generation with a Llama model, such as SmolLM2-135M.

use anyhow::{Result, ensure};
use candle_core::{DType, Device, Tensor};
use candle_transformers::models::llama::{Cache, Llama, LlamaConfig};

use crate::{Model, compare, tokens};

pub fn run(model: &Model, prompt: &str, count: usize, cuda: &Device) -> Result<()> {
    let tokenizer = model.tokenizer()?;
    let prompt = tokens(&tokenizer, prompt)?;
    let (text, logits) = generate(model, &prompt, count, cuda)?;
    println!("{}", tokenizer.decode(&text, true).map_err(anyhow::Error::from_boxed)?);
    let (expected_text, expected_logits) = generate(model, &prompt, count, &Device::Cpu)?;
    ensure!(text == expected_text, "the CPU chooses other tokens: {expected_text:?}");
    let difference = compare(&logits, &expected_logits, 1e-3)?;
    println!("largest difference from the CPU's logits: {difference:e}");
    Ok(())
}

/// The prompt with the new tokens, and the logits of each step.
fn generate(
    model: &Model,
    prompt: &[u32],
    count: usize,
    device: &Device,
) -> Result<(Vec<u32>, Tensor)> {
    let config: LlamaConfig = serde_json::from_slice(&model.read("config.json")?)?;
    let config = config.into_config(false);
    let llama = Llama::load(model.weights(device)?, &config)?;
    let mut cache = Cache::new(true, DType::F32, &config, device)?;
    let (mut text, mut steps, mut seen) = (prompt.to_vec(), Vec::new(), 0);
    for _ in 0..count {
        let input = Tensor::new(&text[seen..], device)?.unsqueeze(0)?;
        let logits = llama.forward(&input, seen, &mut cache)?;
        seen = text.len();
        text.push(logits.squeeze(0)?.argmax(0)?.to_scalar()?);
        steps.push(logits);
    }
    Ok((text, Tensor::cat(&steps, 0)?))
}

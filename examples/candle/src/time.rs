//! Times the forward pass of a transformer with random weights.

use std::time::Instant;

use anyhow::{Result, ensure};
use candle_core::{DType, Device, Tensor};
use candle_nn::{VarBuilder, VarMap};
use candle_transformers::models::llama::{Cache, Config, Llama};

const BATCH: usize = 8;
const TOKENS: usize = 512;
const WARM_UP_ROUNDS: usize = 10;
const ROUNDS: usize = 9;

pub fn run(device: &Device) -> Result<()> {
    for dtype in [DType::F32, DType::BF16] {
        let times = milliseconds(dtype, device)?;
        let (least, median, most) = (times[0], times[ROUNDS / 2], times[ROUNDS - 1]);
        println!("{dtype:?}: {median:.2} ms ({least:.2} to {most:.2})");
    }
    Ok(())
}

/// Those of each warm round, in rising order.
fn milliseconds(dtype: DType, device: &Device) -> Result<Vec<f64>> {
    // Four layers in the shape of TinyLlama's.
    let config = Config {
        hidden_size: 2048,
        intermediate_size: 5632,
        num_hidden_layers: 4,
        num_key_value_heads: 4,
        ..Config::config_7b_v2(false)
    };
    let variables = VarMap::new();
    Llama::load(VarBuilder::from_varmap(&variables, dtype, device), &config)?;
    // Unlike variables, plain tensors record nothing for a backward pass.
    let weights = variables.data().lock().expect("no other thread has it").clone();
    let weights = weights.into_iter().map(|(name, it)| (name, it.as_detached_tensor())).collect();
    let llama = Llama::load(VarBuilder::from_tensors(weights, dtype, device), &config)?;
    let mut cache = Cache::new(false, dtype, &config, device)?;
    let input = Tensor::arange(0, (BATCH * TOKENS) as u32, device)?.reshape((BATCH, TOKENS))?;
    let mut times = Vec::new();
    for _ in 0..WARM_UP_ROUNDS + ROUNDS {
        let start = Instant::now();
        let sum: f32 = llama.forward(&input, 0, &mut cache)?.sum_all()?.to_scalar()?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
        ensure!(sum.is_finite(), "the logits are not finite");
    }
    let mut warm = times.split_off(WARM_UP_ROUNDS);
    warm.sort_by(f64::total_cmp);
    Ok(warm)
}

//! Sentence embeddings from a BERT model, such as all-MiniLM-L6-v2.

use anyhow::{Result, ensure};
use candle_core::{Device, Tensor};
use candle_transformers::models::bert::BertModel;

use crate::{Model, compare, tokens};

pub fn run(model: &Model, texts: &[&str], cuda: &Device) -> Result<()> {
    ensure!(!texts.is_empty(), "there is no text to embed");
    let embeddings = embed(model, texts, cuda)?;
    let cosines = embeddings.matmul(&embeddings.t()?)?.get(0)?.to_vec1::<f32>()?;
    for (text, cosine) in texts.iter().zip(cosines) {
        println!("{cosine:6.3}  {text}");
    }
    let difference = compare(&embeddings, &embed(model, texts, &Device::Cpu)?, 1e-5)?;
    println!("largest difference from the CPU's embeddings: {difference:e}");
    Ok(())
}

/// A row of length 1 for each text.
fn embed(model: &Model, texts: &[&str], device: &Device) -> Result<Tensor> {
    let config = serde_json::from_slice(&model.read("config.json")?)?;
    let (bert, tokenizer) = (BertModel::load(model.weights(device)?, &config)?, model.tokenizer()?);
    let mut rows = Vec::new();
    for text in texts {
        let ids = Tensor::new(tokens(&tokenizer, text)?, device)?.unsqueeze(0)?;
        rows.push(bert.forward(&ids, &ids.zeros_like()?, None)?.mean(1)?);
    }
    let rows = Tensor::cat(&rows, 0)?;
    Ok(rows.broadcast_div(&rows.sqr()?.sum_keepdim(1)?.sqrt()?)?)
}

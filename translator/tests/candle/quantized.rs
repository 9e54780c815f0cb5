//! Products of quantized matrices, which use packed integers, shared tiles and warps together.

use culantro_runtime::{Buffer, Device, Launch, Result};
use half::f16;

use crate::package::{assert_near, run};

const ROWS: usize = 5;
const DEPTH: usize = 256;
/// How many numbers share a scale.
const BLOCK: usize = 32;

fn scale(block: usize) -> f32 {
    [0.5, 0.25, 2.0][block % 3]
}

fn quant(index: usize) -> i8 {
    (index * 29 % 255) as i8
}

/// The matrix, in `q8_0`: each block is a scale in `f16`, and then signed bytes.
fn matrix(device: &Device) -> Result<Buffer<u8>> {
    let blocks = (0..ROWS * DEPTH / BLOCK).flat_map(|block| {
        let quants = (0..BLOCK).map(move |it| quant(block * BLOCK + it).cast_unsigned());
        f16::from_f32(scale(block)).to_le_bytes().into_iter().chain(quants)
    });
    device.upload(&blocks.collect::<Vec<_>>())
}

/// The largest of each block is 127, so quantizing loses nothing.
fn vector(index: usize) -> f32 {
    if index % BLOCK == 3 { 127.0 } else { (index * 7 % 23) as f32 - 11.0 }
}

/// The vector in `q8_1`, whose blocks have a sum after the scale.
fn quantize_vector(device: &Device) -> Result<Buffer<u8>> {
    let floats = device.upload(&(0..DEPTH).map(vector).collect::<Vec<_>>())?;
    let (mut blocks, depth) = (device.zeroed(DEPTH / BLOCK * (4 + BLOCK))?, DEPTH as i32);
    let (from, to) = (floats.as_ptr(), blocks.as_mut_ptr());
    run!("quantized", "quantize_q8_1", Launch::new(1, DEPTH as u32), from, to, depth, depth);
    Ok(blocks)
}

fn product() -> Vec<f32> {
    let term = |i: usize| scale(i / BLOCK) * f32::from(quant(i)) * vector(i % DEPTH);
    (0..ROWS).map(|row| (row * DEPTH..(row + 1) * DEPTH).map(term).sum()).collect()
}

#[test]
fn a_matrix_times_a_vector() -> Result<()> {
    let device = Device::new()?;
    let (matrix, vector) = (matrix(&device)?, quantize_vector(&device)?);
    let (mut out, shape) = (device.zeroed::<f32>(ROWS)?, Launch::new(ROWS as u32, [32, 4]));
    let (x, y, to) = (matrix.as_ptr(), vector.as_ptr(), out.as_mut_ptr());
    let (depth, rows) = (DEPTH as i32, ROWS as i32);
    run!("quantized", "mul_mat_vec_q8_0_q8_1_cuda1", shape, x, y, to, depth, rows, depth, rows);
    assert_near(&out.to_vec()?, &product(), 0.0);
    Ok(())
}

#[test]
#[ignore = "PoCL takes minutes over its unrolled loops"]
fn a_matrix_times_a_matrix() -> Result<()> {
    let device = Device::new()?;
    let (matrix, column) = (matrix(&device)?, quantize_vector(&device)?);
    let (mut out, shape) = (device.zeroed::<f32>(ROWS)?, Launch::new(1, [32, 4]));
    let (x, y, to) = (matrix.as_ptr(), column.as_ptr(), out.as_mut_ptr());
    let (depth, rows) = (DEPTH as i32, ROWS as i32);
    run!("quantized", "mul_mat_q8_0", shape, x, y, to, depth, rows, 1i32, depth, rows);
    assert_near(&out.to_vec()?, &product(), 0.0);
    Ok(())
}

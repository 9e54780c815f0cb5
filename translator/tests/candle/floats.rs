//! A kernel from each file in each floating-point type, compared with the CPU.

use std::fmt::Debug;

use culantro_runtime::{Buffer, Device, Element, Launch, Result};
use half::{bf16, f16};

use crate::package::{assert_near, run};

const ROWS: usize = 3;
const COLUMNS: usize = 40;
const COUNT: usize = ROWS * COLUMNS;
const NULL: *const usize = std::ptr::null();
/// Fewer threads than elements, so that the kernels' loops go round.
const STRIDING: Launch =
    Launch { grid: [2, 1, 1], block: [32, 1, 1], shared_bytes: 0, is_cooperative: false };

trait Float: Element + Debug + Into<f32> {
    /// How the kernels' names spell it.
    const NAME: &str;
    const EPSILON: f32;
    const NEAREST: fn(f32) -> Self;

    fn kernel(stem: &str) -> String {
        format!("{stem}_{}", Self::NAME)
    }

    fn upload(values: &[f32]) -> Result<Buffer<Self>> {
        Device::new()?.upload(&values.iter().map(|&it| Self::NEAREST(it)).collect::<Vec<_>>())
    }
}

/// A matrix whose elements all differ. Every type holds them exactly.
fn x(index: usize) -> f32 {
    (index * 37 % COUNT) as f32 / 16.0 - 3.0
}

fn each(function: impl Fn(usize) -> f32) -> Vec<f32> {
    (0..COUNT).map(function).collect()
}

/// The matrix, and room for a result.
fn buffers<T: Float>() -> Result<(Buffer<T>, Buffer<T>)> {
    Ok((T::upload(&each(x))?, T::upload(&[f32::NAN; COUNT])?))
}

fn sizes(values: &[usize]) -> Result<Buffer<usize>> {
    Device::new()?.upload(values)
}

/// The result must be the CPU's, rounded to the type, give or take a number of roundings.
#[track_caller]
fn check<T: Float>(out: &Buffer<T>, want: impl Fn(usize) -> f32, roundings: f32) -> Result<()> {
    let got: Vec<f32> = out.to_vec()?.into_iter().map(Into::into).collect();
    assert_near(&got, &each(|index| T::NEAREST(want(index)).into()), roundings * T::EPSILON);
    Ok(())
}

fn affine<T: Float>() -> Result<()> {
    let ((input, mut out), transposed) = (buffers::<T>()?, sizes(&[COLUMNS, ROWS, 1, COLUMNS])?);
    let (info, from, to) = (transposed.as_ptr(), input.as_ptr(), out.as_mut_ptr());
    let (times, plus) = (T::NEAREST(2.0), T::NEAREST(0.5));
    run!("affine", T::kernel("affine"), STRIDING, COUNT, 2usize, info, from, to, times, plus);
    check(&out, |i| 2.0 * x(i % ROWS * COLUMNS + i / ROWS) + 0.5, 0.0)
}

/// The second launch spreads the first row over the rest.
fn binary<T: Float>() -> Result<()> {
    let ((input, mut out), spread) = (buffers::<T>()?, sizes(&[ROWS, COLUMNS, COLUMNS, 1, 0, 1])?);
    let (name, from, to) = (T::kernel("bmul"), input.as_ptr(), out.as_mut_ptr());
    run!("binary", name, STRIDING, COUNT, 0usize, NULL, from, from, to);
    check(&out, |i| x(i) * x(i), 0.0)?;
    run!("binary", name, STRIDING, COUNT, 2usize, spread.as_ptr(), from, from, to);
    check(&out, |i| x(i) * x(i % COLUMNS), 0.0)
}

fn cast<T: Float>() -> Result<()> {
    let (thirds, (_, mut out)) = (f32::upload(&each(|i| x(i) / 3.0))?, buffers::<T>()?);
    let (from, to) = (thirds.as_ptr(), out.as_mut_ptr());
    run!("cast", T::kernel("cast_f32"), STRIDING, COUNT, 0usize, NULL, from, to);
    check(&out, |i| x(i) / 3.0, 0.0)
}

/// Each row is one of a batch, with one channel, and is padded with a zero at each end.
fn conv<T: Float>() -> Result<()> {
    let ((input, mut out), taps) = (buffers::<T>()?, T::upload(&[0.5, 2.0, -1.0])?);
    let shapes = sizes(&[ROWS, 1, COLUMNS, COLUMNS, COLUMNS, 1, 1, 1, 3, 3, 3, 1])?;
    let (info, from, to) = (shapes.as_ptr(), input.as_ptr(), out.as_mut_ptr());
    let (name, shape, one) = (T::kernel("conv1d"), Launch::new(4, 32), 1usize);
    run!("conv", name, shape, COUNT, COLUMNS, one, one, one, info, from, taps.as_ptr(), to);
    let before = |i: usize| if i.is_multiple_of(COLUMNS) { 0.0 } else { x(i - 1) };
    let after = |i: usize| if (i + 1).is_multiple_of(COLUMNS) { 0.0 } else { x(i + 1) };
    check(&out, |i| 0.5 * before(i) + 2.0 * x(i) - after(i), 0.0)
}

fn fill<T: Float>() -> Result<()> {
    let (_, mut out) = buffers::<T>()?;
    run!("fill", T::kernel("fill"), STRIDING, out.as_mut_ptr(), T::NEAREST(0.1), COUNT);
    check(&out, |_| 0.1, 0.0)
}

/// The largest index picks a row of zeros.
fn indexing<T: Float>() -> Result<()> {
    let ((input, mut out), shape) = (buffers::<T>()?, sizes(&[ROWS, COLUMNS, COLUMNS, 1])?);
    let picks = Device::new()?.upload(&[2, u32::MAX, 0])?;
    let (info, ids, from, to) = (shape.as_ptr(), picks.as_ptr(), input.as_ptr(), out.as_mut_ptr());
    let name = T::kernel("is_u32");
    run!(
        "indexing", name, STRIDING, COUNT, 2usize, info, ids, from, to, 1usize, ROWS, ROWS, COLUMNS
    );
    check(&out, |i| [x(2 * COLUMNS + i % COLUMNS), 0.0, x(i % COLUMNS)][i / COLUMNS], 0.0)
}

fn quantized<T: Float>() -> Result<()> {
    let ((input, _), (_, mut out)) = (buffers::<T>()?, buffers::<f32>()?);
    let (picks, shape) = (Device::new()?.upload(&[2u32, 1, 0])?, Launch::new(ROWS as u32, 32));
    let (from, ids, to) = (input.as_ptr(), picks.as_ptr(), out.as_mut_ptr());
    run!("quantized", T::kernel("get_rows"), shape, from, ids, to, COLUMNS, 0usize);
    check(&out, |i| x((2 - i / COLUMNS) * COLUMNS + i % COLUMNS), 0.0)
}

/// A warp shuffles the largest of a row, and its sum.
fn reduce<T: Float>() -> Result<()> {
    let ((input, mut out), shape) = (buffers::<T>()?, Launch::new(ROWS as u32, [1, 32]));
    run!("reduce", T::kernel("softmax"), shape, input.as_ptr(), out.as_mut_ptr(), COLUMNS as i32);
    let sum = |row: usize| (0..COLUMNS).map(|it| x(row * COLUMNS + it).exp()).sum::<f32>();
    check(&out, |i| x(i).exp() / sum(i / COLUMNS), 6.0)
}

fn sort<T: Float>() -> Result<()> {
    let ((input, _), mut order) = (buffers::<T>()?, Device::new()?.zeroed::<u32>(COUNT)?);
    let (name, shape) = (T::kernel("asort_asc"), Launch::new(ROWS as u32, 32).shared(64 * 4));
    run!("sort", name, shape, input.as_ptr(), order.as_mut_ptr(), COLUMNS as i32, 64i32);
    for (row, got) in order.to_vec()?.chunks(COLUMNS).enumerate() {
        let value = |column: &u32| x(row * COLUMNS + *column as usize);
        let mut want: Vec<u32> = (0..COLUMNS as u32).collect();
        want.sort_by(|a, b| value(a).total_cmp(&value(b)));
        assert_eq!(got, want);
    }
    Ok(())
}

fn ternary<T: Float>() -> Result<()> {
    let ((input, mut out), other) = (buffers::<T>()?, T::upload(&[7.0])?);
    let mask: Vec<u8> = (0..COUNT).map(|i| (i % 3) as u8).collect();
    let (mask, shape) = (Device::new()?.upload(&mask)?, sizes(&[COUNT, 1, 1, 0])?);
    let (info, ids, from, to) = (shape.as_ptr(), mask.as_ptr(), input.as_ptr(), out.as_mut_ptr());
    let name = T::kernel("where_u8");
    run!("ternary", name, STRIDING, COUNT, 1usize, info, ids, from, other.as_ptr(), to);
    check(&out, |i| if i % 3 == 0 { 7.0 } else { x(i) }, 0.0)
}

fn unary<T: Float>() -> Result<()> {
    let (input, mut out) = buffers::<T>()?;
    let (from, to) = (input.as_ptr(), out.as_mut_ptr());
    run!("unary", T::kernel("uexp"), STRIDING, COUNT, 0usize, NULL, from, to);
    check(&out, |i| x(i).exp(), 3.0)
}

macro_rules! test_every_file {
    ($module:ident, $float:ident, $epsilon:expr, $nearest:expr) => {
        impl Float for $float {
            const NAME: &str = stringify!($float);
            const EPSILON: f32 = $epsilon;
            const NEAREST: fn(f32) -> Self = $nearest;
        }

        mod $module {
            use super::*;

            test_every_file!($float: affine binary cast conv fill indexing quantized);
            test_every_file!($float: reduce sort ternary unary);
        }
    };
    ($float:ident: $($file:ident)*) => {$(
        #[test]
        fn $file() -> Result<()> {
            super::$file::<$float>()
        }
    )*};
}

test_every_file!(in_f32, f32, f32::EPSILON, std::convert::identity);
test_every_file!(in_f16, f16, f16::EPSILON.to_f32_const(), f16::from_f32);
test_every_file!(in_bf16, bf16, bf16::EPSILON.to_f32_const(), bf16::from_f32);

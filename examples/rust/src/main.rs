use culantro_example::kernels;
use culantro_runtime::{Device, Launch, Result};

fn main() -> Result<()> {
    let device = Device::new()?;
    let x = device.upload(&[1.0f32, 2.0, 3.0])?;
    let mut y = device.upload(&[0.0f32; 3])?;
    unsafe { kernels::saxpy(&device, Launch::new(1, 32), 3, 2.0, &x, &mut y)? };
    println!("{:?}", y.to_vec()?);
    Ok(())
}

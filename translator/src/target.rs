//! The kinds of device that we write OpenCL for.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Target {
    /// Plain OpenCL C 1.2, which any device builds.
    #[default]
    Portable,
    /// NVIDIA's OpenCL, which takes inline PTX and whose warps are CUDA's.
    Nvidia,
}

impl Target {
    pub const ALL: [Self; 2] = [Self::Portable, Self::Nvidia];

    /// Its name on the command line and in the helpers' markers.
    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            Self::Nvidia => "nvidia",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|target| target.name() == name)
    }
}

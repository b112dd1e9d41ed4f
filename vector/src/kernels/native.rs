//! Any other processor, which runs the portable kernels.

use super::Kernels;

pub fn supported() -> Vec<Kernels> {
    Vec::new()
}

#[inline(always)]
pub fn prefetch<T>(_: &T) {}

//! What an allocation really costs.

/// The bytes that an allocator sets aside when asked for `len`.
///
/// The server's allocator rounds up to a multiple of 8, and past 64 to one of four sizes in each
/// doubling. Others differ little. Blocks past 64 KB are made of pages, and those never touched
/// cost nothing.
#[inline]
pub fn footprint(len: usize) -> usize {
    let step = match len {
        ..=64 => 8,
        65..=0x1_0000 => 1 << ((len - 1).ilog2() - 2),
        _ => 4096,
    };
    (len + step - 1) & !(step - 1)
}

/// What is left of a value that is freed in steps. Each step frees a piece, and gives its bytes.
pub trait Pieces: Iterator<Item = usize> + Send + 'static {}

impl<T: Iterator<Item = usize> + Send + 'static> Pieces for T {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounds_up_to_size_classes() {
        let asked = [0, 1, 22, 65, 129, 256, 257, 1025, 65_536, 65_537];
        assert_eq!(asked.map(footprint), [0, 8, 24, 80, 160, 256, 320, 1280, 65_536, 69_632]);
    }
}

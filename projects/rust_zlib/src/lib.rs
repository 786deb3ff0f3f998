//! CRC-32 from the system's zlib.

use std::ffi::c_ulong;

extern "C" {
    fn crc32_z(crc: c_ulong, bytes: *const u8, length: usize) -> c_ulong;
}

pub fn crc32(bytes: &[u8]) -> u32 {
    // SAFETY: the pointer and the length describe one live slice.
    unsafe { crc32_z(0, bytes.as_ptr(), bytes.len()) as u32 }
}

#[test]
fn matches_the_standard_check_value() {
    assert_eq!(crc32(b"123456789"), 0xCBF4_3926);
}

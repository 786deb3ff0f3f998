const std = @import("std");

extern fn crc32(start: c_ulong, bytes: [*]const u8, length: c_uint) c_ulong;

test "the standard check value" {
    try std.testing.expectEqual(0xcbf43926, crc32(0, "123456789", 9));
}

const std = @import("std");

pub fn build(b: *std.Build) void {
    const module = b.createModule(.{
        .root_source_file = b.path("checksum.zig"),
        .target = b.standardTargetOptions(.{}),
        .link_libc = true,
    });
    module.linkSystemLibrary("z", .{});
    const tests = b.addRunArtifact(b.addTest(.{ .root_module = module }));
    b.step("test", "Run the tests").dependOn(&tests.step);
}

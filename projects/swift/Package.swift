// swift-tools-version:5.8
import PackageDescription

let package = Package(name: "Initials", targets: [.executableTarget(name: "Initials")])

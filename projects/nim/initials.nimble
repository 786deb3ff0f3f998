version = "0.1.0"
author = "autodev"
description = "Initials of a name"
license = "MIT"

requires "nim >= 1.6.0"

"""Reading C and C++ build files. Each reader follows a default build, on Linux and then on macOS."""

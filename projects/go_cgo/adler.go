// Package adler computes Adler-32 with the system's zlib.
package adler

// #cgo pkg-config: zlib
// #include <zlib.h>
import "C"
import "unsafe"

// Sum returns the checksum of data.
func Sum(data []byte) uint32 {
	return uint32(C.adler32(1, (*C.Bytef)(unsafe.SliceData(data)), C.uInt(len(data))))
}

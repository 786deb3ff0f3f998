package adler

import (
	"hash/adler32"
	"testing"
)

func TestAgreesWithTheStandardLibrary(t *testing.T) {
	data := []byte("a dev shell")
	if got, want := Sum(data), adler32.Checksum(data); got != want {
		t.Fatalf("got %x, want %x", got, want)
	}
}

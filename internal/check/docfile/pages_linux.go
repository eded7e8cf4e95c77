package docfile

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// useHugePages asks the kernel to back a large buffer with huge pages. Its page faults would otherwise cost as much
// as hashing it.
func useHugePages(buf []byte) {
	const worthwhile = 4 << 20
	if cap(buf) < worthwhile {
		return
	}
	skip := -uintptr(unsafe.Pointer(unsafe.SliceData(buf))) % uintptr(os.Getpagesize())
	_ = unix.Madvise(buf[skip:cap(buf)], unix.MADV_HUGEPAGE) // it is only advice
}

package input

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/supervisor/supervisor/internal/check/limits"
)

// The signatures of a zip file's records.
const (
	zipEntryMagic      = "PK\x03\x04"
	zipDescriptorMagic = "PK\x07\x08"
	zipIndexMagic      = "PK\x01\x02"
	zipEndMagic        = "PK\x05\x06"
)

var errZipLayout = errors.New("its entries are not exactly those that its index lists")

// readZip reads a zip file. Some tools go by its index and some by its entries, so the two must agree.
func (u *unpacker) readZip(name string) error {
	data, err := io.ReadAll(io.LimitReader(&u.source, limits.ZipBytes+1))
	if err != nil {
		return err
	} else if len(data) > limits.ZipBytes {
		return limits.Error("the archive is over the limit of 1 GiB for a zip file")
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if errors.Is(err, zip.ErrFormat) {
		return io.ErrUnexpectedEOF
	} else if err != nil {
		return err
	}
	const endSize, zip64EndSize, indexEntrySize = 22, 76, 46
	if !bytes.HasPrefix(data[len(data)-endSize-len(archive.Comment):], []byte(zipEndMagic)) {
		return errors.New("data follows its end")
	}
	if u.entries = len(archive.File); u.entries > limits.ArchiveEntries {
		return limits.ErrArchiveEntries
	}
	compressed := bufio.NewReader(bytes.NewReader(nil))
	archive.RegisterDecompressor(zip.Deflate, func(r io.Reader) io.ReadCloser {
		compressed.Reset(r)
		return flate.NewReader(compressed)
	})
	rest, tail := data, endSize+len(archive.Comment)
	for _, f := range archive.File {
		tail += indexEntrySize + len(f.Name) + len(f.Extra) + len(f.Comment)
		if rest, err = skipZipEntry(rest, int64(len(data)-len(rest)), f); err != nil {
			return err
		}
		if err := u.readZipEntry(name, f); err != nil {
			return err
		}
		if _, err := compressed.Peek(1); err != io.EOF { // another entry could hide after the compressed stream
			return errZipLayout
		}
	}
	if !bytes.HasPrefix(rest, []byte(zipIndexMagic)) || len(rest) != tail && len(rest) != tail+zip64EndSize {
		return errZipLayout
	}
	return nil
}

// skipZipEntry checks that rest, which starts at offset, starts with the entry f. It returns what follows that entry.
func skipZipEntry(rest []byte, offset int64, f *zip.File) ([]byte, error) {
	const headerSize, hasDescriptor = 30, 8
	if len(rest) < headerSize || !bytes.HasPrefix(rest, []byte(zipEntryMagic)) {
		return nil, errZipLayout
	}
	field := func(at int) uint16 { return binary.LittleEndian.Uint16(rest[at:]) }
	flags, method, nameEnd := field(6), field(8), headerSize+int(field(26))
	start, size := nameEnd+int(field(28)), uint64(binary.LittleEndian.Uint32(rest[18:]))
	listed, err := f.DataOffset()
	if err != nil || listed != offset+int64(start) || start > len(rest) || f.CompressedSize64 > uint64(len(rest)-start) ||
		string(rest[headerSize:nameEnd]) != f.Name || method != f.Method ||
		flags&hasDescriptor == 0 && size != f.CompressedSize64 && size != 1<<32-1 {
		return nil, errZipLayout
	}
	if renames(f.Extra, f.Name) || renames(rest[nameEnd:start], f.Name) {
		return nil, fmt.Errorf("%q has a second name", f.Name)
	}
	rest = rest[start+int(f.CompressedSize64):]
	if flags&hasDescriptor == 0 {
		return rest, nil
	}
	rest = bytes.TrimPrefix(rest, []byte(zipDescriptorMagic))
	for _, descriptorSize := range []int{12, 20} {
		if next := rest[min(descriptorSize, len(rest)):]; bytes.HasPrefix(next, []byte("PK")) {
			return next, nil
		}
	}
	return nil, errZipLayout
}

// renames reports whether extra fields give an entry another name, which some tools would prefer.
func renames(extra []byte, name string) bool {
	const unicodePath, beforeName = 0x7075, 5
	for len(extra) >= 4 {
		end := min(4+int(binary.LittleEndian.Uint16(extra[2:])), len(extra))
		if binary.LittleEndian.Uint16(extra) == unicodePath && string(extra[min(4+beforeName, end):end]) != name {
			return true
		}
		extra = extra[end:]
	}
	return false
}

// readZipEntry describes the entry as tar would, so that one set of checks serves both forms.
func (u *unpacker) readZipEntry(archiveName string, f *zip.File) error {
	size := int64(min(f.UncompressedSize64, limits.ArchiveBytes+1))
	header := &tar.Header{Name: f.Name, Size: size, Typeflag: tar.TypeFifo}
	switch kind := f.Mode().Type(); {
	case kind&fs.ModeSymlink != 0:
		header.Typeflag = tar.TypeSymlink
	case kind == fs.ModeDir && strings.HasSuffix(f.Name, "/"):
		header.Typeflag = tar.TypeDir
	case kind == 0:
		header.Typeflag = tar.TypeReg
	}
	if err := limits.CheckUnpacked(u.source.read, u.unpacked+header.Size); err != nil {
		return err
	}
	content, err := f.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	if err := u.readEntry(archiveName, header, content); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, content) // the size and the checksum are checked at the end
	return err
}

package input

import (
	"bytes"
	"compress/flate"
	"io"
)

const (
	// plainBudget is how many bytes of archives are kept as they are. The rest is compressed again.
	plainBudget = 32 << 20
	// blockSize is the most that must be decompressed to reach any one byte.
	blockSize = 64 << 10
)

// A store holds the files of archives in memory, so that no temporary file is needed.
type store struct {
	plain      int64
	scratch    []byte
	compressor *flate.Writer
}

// A blob is the content of one file, in blocks.
type blob struct {
	blocks     [][]byte
	size       int64
	compressed bool
}

// keep reads size bytes of content into the store.
func (s *store) keep(content io.Reader, size int64) (*blob, error) {
	b := &blob{size: size, compressed: size > plainBudget-s.plain}
	if !b.compressed {
		s.plain += size
	}
	if s.scratch == nil {
		s.scratch = make([]byte, blockSize)
	}
	for left := size; left > 0; left -= blockSize {
		block := s.scratch[:min(left, blockSize)]
		if _, err := io.ReadFull(content, block); err != nil {
			return nil, err
		}
		if b.compressed {
			block = s.compress(block)
		}
		b.blocks = append(b.blocks, bytes.Clone(block))
	}
	return b, nil
}

// compress compresses one block. It cannot fail: the level is valid, and a buffer takes every write.
func (s *store) compress(block []byte) []byte {
	if s.compressor == nil {
		s.compressor, _ = flate.NewWriter(nil, flate.BestSpeed)
	}
	var out bytes.Buffer
	s.compressor.Reset(&out)
	_, _ = s.compressor.Write(block)
	_ = s.compressor.Close()
	return out.Bytes()
}

// A blobFile is also an [io.ReaderAt], so that the verifier need not keep what it reads.
type blobFile struct{ *io.SectionReader }

func (blobFile) Close() error { return nil }

func (b *blob) open() (io.ReadCloser, error) {
	return blobFile{io.NewSectionReader(&cursor{blob: b, at: -1}, 0, b.size)}, nil
}

// A cursor remembers the block that it last decompressed. It is for one goroutine.
type cursor struct {
	*blob
	at    int64
	block []byte
}

// ReadAt implements [io.ReaderAt]. It checks no bounds, since the section reader around it does.
func (c *cursor) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		position := offset + int64(n)
		if err := c.load(position / blockSize); err != nil {
			return n, err
		}
		n += copy(p[n:], c.block[position%blockSize:])
	}
	return n, nil
}

func (c *cursor) load(index int64) (err error) {
	if !c.compressed {
		c.block = c.blocks[index]
	} else if index != c.at {
		if c.block == nil {
			c.block = make([]byte, min(c.size, blockSize))
		}
		c.at, c.block = index, c.block[:min(c.size-index*blockSize, blockSize)]
		_, err = io.ReadFull(flate.NewReader(bytes.NewReader(c.blocks[index])), c.block)
	}
	return err
}

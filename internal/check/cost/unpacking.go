package cost

import "io"

// Unpacking returns a reader that charges for the content of one file as it is unpacked, and for reading it once.
func (a *Allowance) Unpacking(content io.Reader) io.Reader {
	return &unpacking{content: content, allowance: a}
}

// SpendOnInflating charges for a compressed file of so many bytes inside the submission. Inflating can be slow and
// give nothing. That matters only where such files are larger than the submission, since it compressed them again.
func (a *Allowance) SpendOnInflating(bytes int) bool {
	const perByte = 30
	if a == nil {
		return true
	}
	excess := a.inflated.Add(int64(bytes)) - max(a.Size(), baseBytes)
	return a.Spend(perByte * int(min(max(excess, 0), int64(bytes))))
}

type unpacking struct {
	content   io.Reader
	allowance *Allowance
	offset    int64
	halves    int
}

func (u *unpacking) Read(into []byte) (int, error) {
	n, err := u.content.Read(into)
	// A large file costs more, since it is held in memory whole, with its index and copies of its parts.
	const small = 4 << 20
	early := int(min(int64(n), max(small-u.offset, 0)))
	u.offset += int64(n)
	// Halves are carried over, so that the sum does not depend on how the reads fall.
	u.halves = u.halves%2 + OfJSON(into[:early]) + 4*OfJSON(into[early:n]) - (n - early)
	if !u.allowance.Spend(u.halves / 2) {
		return 0, ErrExhausted
	}
	return n, err
}

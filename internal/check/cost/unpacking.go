package cost

import "io"

// Unpacking returns a reader that charges for the content of one file as it is unpacked, and for reading it once.
func (a *Allowance) Unpacking(content io.Reader) io.Reader { return &unpacking{content, a, 0} }

type unpacking struct {
	content   io.Reader
	allowance *Allowance
	offset    int64
}

func (u *unpacking) Read(into []byte) (int, error) {
	// A large file costs more, since it is held in memory whole, along with copies of its parts.
	const small, copiesOfLarge = 4 << 20, 2
	n, err := u.content.Read(into)
	u.offset += int64(n)
	late := int(min(int64(n), max(u.offset-small, 0)))
	if !u.allowance.Spend(OfJSON(into[:n]) + copiesOfLarge*late) {
		return 0, ErrExhausted
	}
	return n, err
}

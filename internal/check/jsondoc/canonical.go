package jsondoc

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"hash"
	"sync"
)

// A Digest is a SHA-256 hash of canonical bytes.
type Digest [sha256.Size]byte

// String gives the form that artifacts store: sha256: and lower-case hex.
func (d Digest) String() string { return "sha256:" + hex.EncodeToString(d[:]) }

// IsStatedBy reports whether v is the digest's string form.
func (d Digest) IsStatedBy(v Value) bool {
	var text [len("sha256:") + 2*sha256.Size]byte
	return bytes.Equal(v.TextBytes(), hex.AppendEncode(append(text[:0], "sha256:"...), d[:]))
}

// Hash hashes the canonical form of the whole value.
func (v Value) Hash() Digest { return v.hash(nil, false) }

// ContentHash hashes a document without its top-level content_hash and signature.
func (v Value) ContentHash() Digest { return v.hash(nil, true) }

// Canonical returns the bytes that [Value.Hash] hashes: RFC 8785, with lone surrogates kept as escapes.
func (v Value) Canonical() []byte { return v.render(writer{}, false) }

// AppendCanonical appends what [Value.Canonical] returns.
func (v Value) AppendCanonical(dst []byte) []byte {
	w := writer{index: v.x, buf: dst}
	w.document(v, false)
	return w.buf
}

// Content returns the bytes that [Value.ContentHash] hashes.
func (v Value) Content() []byte { return v.render(writer{}, true) }

// Compact is the form in which documents are stored. It is the canonical form,
// except that a number keeps the digits that a double would round away.
func (v Value) Compact() []byte { return v.render(writer{respell: asStored}, false) }

// From indexes the JSON encoding of a Go value.
func From[T any](value T) (Value, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return Value{}, err
	}
	return Parse(encoded.Bytes())
}

// Equal reports whether two values have the same [Value.Identity]. Two absent values are equal.
func (v Value) Equal(w Value) bool {
	if v.x == nil || w.x == nil {
		return v.x == w.x
	}
	return sameSpelling(v, w) || v.Identity() == w.Identity()
}

// sameSpelling reports whether two values differ at most in white space. It is the fast path of [Value.Equal].
func sameSpelling(v, w Value) bool {
	if bytes.Equal(v.Raw(), w.Raw()) {
		return true
	}
	a, b := v.x.nodes[v.i:v.x.after(v.i)], w.x.nodes[w.i:w.x.after(w.i)]
	if len(a) != len(b) {
		return false
	}
	for n := range a {
		left, right := v.x.data[a[n].start:a[n].end], w.x.data[b[n].start:b[n].end]
		if left[0] != '{' && left[0] != '[' {
			if !bytes.Equal(left, right) {
				return false
			}
		} else if left[0] != right[0] || a[n].link&indexMask-v.i != b[n].link&indexMask-w.i {
			return false
		}
	}
	return true
}

// flushAt is how many bytes gather before they go to the hash.
const flushAt = 16 << 10

// A writer streams canonical bytes into sink or, without one, gathers them all.
type writer struct {
	*index
	buf  []byte
	sink hash.Hash
	// respell, if set, gives the spelling of a number, or "" for the canonical one.
	respell func(number []byte) string
}

var hashers = sync.Pool{New: func() any { return &writer{sink: sha256.New()} }}

func (v Value) hash(respell func([]byte) string, unsealed bool) (d Digest) {
	w := hashers.Get().(*writer)
	w.index, w.respell = v.x, respell
	w.sink.Reset()
	w.document(v, unsealed)
	w.flush()
	copy(d[:], w.sink.Sum(w.buf))
	w.index = nil
	hashers.Put(w)
	return d
}

func (v Value) render(w writer, unsealed bool) []byte {
	w.index, w.buf = v.x, make([]byte, 0, len(v.Raw())+1)
	w.document(v, unsealed)
	return w.buf
}

func (w *writer) flush() {
	w.sink.Write(w.buf)
	w.buf = w.buf[:0]
}

func (w *writer) write(run []byte) {
	if w.sink != nil && len(w.buf)+len(run) > flushAt {
		w.flush()
		w.sink.Write(run)
		return
	}
	w.buf = append(w.buf, run...)
}

func (w *writer) document(v Value, unsealed bool) {
	switch {
	case unsealed && v.Kind() == Object:
		w.object(v.i, true)
	case v.Exists():
		w.value(v.i)
	}
}

func (w *writer) value(i uint32) {
	raw := w.raw(i)
	if w.nodes[i].link&rewrite == 0 {
		w.write(raw)
		return
	}
	switch raw[0] {
	case '{':
		w.object(i, false)
	case '[':
		w.buf = append(w.buf, '[')
		for item, end := i+1, w.after(i); item < end; item = w.after(item) {
			if item > i+1 {
				w.buf = append(w.buf, ',')
			}
			w.value(item)
		}
		w.buf = append(w.buf, ']')
	case '"':
		w.text(raw)
	default:
		var number string
		if w.respell != nil {
			number = w.respell(raw)
		}
		if number == "" {
			number = canonicalNumber(raw)
		}
		w.write([]byte(number))
	}
}

func (w *writer) object(i uint32, unsealed bool) {
	w.buf = append(w.buf, '{')
	first := true
	for slot, end := i+1, w.after(i); slot < end; slot = w.after(slot + 1) {
		key := w.nodes[slot].link & indexMask
		if name := (Value{w.index, key}); unsealed && (name.Is("content_hash") || name.Is("signature")) {
			continue
		}
		if !first {
			w.buf = append(w.buf, ',')
		}
		first = false
		w.value(key)
		w.buf = append(w.buf, ':')
		w.value(key + 1)
	}
	w.buf = append(w.buf, '}')
}

func (w *writer) text(quoted []byte) {
	for {
		n := bytes.IndexByte(quoted, '\\')
		if n < 0 {
			w.write(quoted)
			return
		}
		r, size := readEscape(quoted[n:])
		w.write(quoted[:n])
		w.buf, quoted = appendCanonicalRune(w.buf, r), quoted[n+size:]
	}
}

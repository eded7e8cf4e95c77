package jsondoc

// Quote returns the canonical JSON form of a text.
func Quote(text string) []byte { return AppendString(nil, text) }

// ParseFrom parses what a function reads, such as a verified subject's Document method.
func ParseFrom(read func() ([]byte, error)) (Value, error) {
	data, err := read()
	if err != nil {
		return Value{}, err
	}
	return Parse(data)
}

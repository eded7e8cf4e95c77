package jsondoc

// Quote returns the canonical JSON form of a text.
func Quote(text string) []byte { return AppendString(nil, text) }

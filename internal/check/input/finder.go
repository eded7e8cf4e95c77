package input

import (
	"bytes"
	"path"
	"strings"

	"github.com/supervisor/supervisor/internal/check/lazy"
)

var (
	// appleText is the text that macOS itself puts in an AppleDouble file.
	appleText = lazy.Regexp(`Mac OS X +|ATTR|This resource fork intentionally left blank +|(?i:utf-8);\d+|` +
		`com\.apple\.(?:provenance|quarantine|macl|lastuseddate#PS|TextEncoding|FinderInfo)|` +
		`(?:q/)?[0-9a-f]{4};[0-9a-f]{8};(?:[\w.]|\\x20| ){0,20};(?:[0-9A-F-]{36})?`)
	asciiRun = lazy.Regexp(`[ -~]{10}`)
	letter   = lazy.Regexp(`\pL`)
	// A .DS_Store has names in UTF-16 and settings as single words, so this is no part of a real one.
	threeWords = lazy.Regexp(`[A-Za-z]{2,}[ \t]+[A-Za-z]+[ \t]+[A-Za-z]{2,}`)
)

// IsFindersOwn reports whether a file is one that macOS adds, with no message in it.
func (f File) IsFindersOwn() bool {
	switch name := path.Base(f.Path); {
	case name == ".DS_Store":
		return holds(f, func(content []byte) bool {
			return bytes.HasPrefix(content, []byte("\x00\x00\x00\x01Bud1")) && !threeWords().Match(content)
		})
	case strings.HasPrefix(name, "._"):
		return holds(f, isBareAppleDouble)
	}
	return false
}

func isBareAppleDouble(content []byte) bool {
	const strayLetters = 48 // lengths, times and ids are binary, and some of their bytes read as letters
	rest := bytes.ReplaceAll(appleText().ReplaceAll(content, []byte{1}), []byte{0}, nil)
	return bytes.HasPrefix(content, []byte("\x00\x05\x16\x07")) &&
		!asciiRun().Match(rest) && len(letter().FindAll(rest, strayLetters)) < strayLetters
}

// Package version holds the release number that artifacts and --version carry.
package version

// Number is the release.
const Number = "0.3.0"

// Producer is how this program names itself in what it writes.
const Producer = "supervisor " + Number

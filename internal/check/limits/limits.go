// Package limits says how much a submission may hold, and how much checking it may take.
//
// Whatever writes an artifact checks the same limits as whatever reads one, so that all that is written can be read.
// Behind them stands [Guard], for input that is within every limit and still too costly.
package limits

import (
	"time"
)

// An Error says which limit an input is over. Its finding has the code input.limit.
type Error string

func (e Error) Error() string { return string(e) }

// The limits on one JSON document.
const (
	DocumentBytes  = 512 << 20
	DocumentDepth  = 1000
	DocumentValues = 20_000_000
)

// FaultyDocuments is how many unverifiable artifacts are reported before reading stops. Each may be a few bytes long,
// and its findings are not.
const (
	FaultyDocuments    = 1000
	ErrFaultyDocuments = Error("the input is over the limit of 1,000 unverifiable artifacts, so the rest was not read")
)

// YAMLBytes bounds a YAML file, both as written and with its aliases expanded.
const YAMLBytes = 16 << 20

// YAMLExpanded is the most that aliases may make of a file of some size.
func YAMLExpanded(size int) int { return min(32*size+16<<10, 4*size+2<<20, YAMLBytes) }

// The limits on one archive.
const (
	// ArchiveBytes bounds its files together, unpacked.
	ArchiveBytes = 4 << 30
	// ArchiveEntries counts files and directories, even those that a path only implies.
	ArchiveEntries = 200_000
	PathBytes      = 1024
	// ZipBytes bounds a zip file as it is stored, since that is read into memory whole.
	ZipBytes = 1 << 30
)

// The refusals of an archive.
const (
	ErrArchiveBytes   = Error("the archive is over the limit of 4 GiB unpacked")
	ErrArchiveEntries = Error("the archive is over the limit of 200,000 entries")
	ErrPathBytes      = Error("the archive is over the limit of 1,024 bytes in a path")
	ErrArchiveGrowth  = Error(
		"the archive is over the limit of 256 MiB plus 200 times its own size, so it may be a decompression bomb")
)

// CheckUnpacked refuses an archive whose first packed bytes stand for too many unpacked ones, headers included.
// Its writer and its reader both call it as they go.
func CheckUnpacked(packed, unpacked int64) error {
	const headers = ArchiveEntries * 4096
	switch {
	case unpacked > ArchiveBytes+headers:
		return ErrArchiveBytes
	case unpacked > 256<<20+200*packed:
		return ErrArchiveGrowth
	}
	return nil
}

// GuideBytes bounds a guide's evidence, which is held in memory whole.
const (
	GuideBytes    = 256 << 20
	ErrGuideBytes = Error("the evidence is over a guide's limit of 256 MiB")
)

// GuideEvidence is the most that a guide's evidence of some compressed size may unpack to.
func GuideEvidence(compressed int) int { return min(16<<20+200*compressed, GuideBytes) }

// Envelopes bounds the signature files of one artifact, since a policy tries each with each key.
const Envelopes = 100

// The limits on a charter. Its JSON Schema has those on the length of its lists.
const (
	// Cells bounds a grid before exclusions.
	Cells = 1_000_000
	// ExclusionMatches bounds the cells that exclusions match, counting overlaps.
	ExclusionMatches = 100 * Cells
	Witnesses        = 32
	// Trials bounds those of one cell, as the schema does.
	Trials = 1000
	// ErrorPatternBytes and ErrorPatternInstructions bound an error_pattern. Matching takes time in proportion to its
	// compiled size, for each byte of each result.
	ErrorPatternBytes        = 4096
	ErrorPatternInstructions = 4096
)

// The limits on one CEL expression, beside its cost.
const (
	// ExpressionBytes bounds it, and a pattern that it uses.
	ExpressionBytes = 4096
	// ExpressionPatternInstructions bounds a compiled pattern. Even a short one, such as (a{900}){900}, can be huge.
	ExpressionPatternInstructions = 2000
	// TypeDepth and ComputedKeys bound the work of CEL's type checker, which cannot be stopped. It is cubic in the depth
	// of a type, and each map with a computed key can double the type of a loop's variable.
	TypeDepth    = 200
	ComputedKeys = 12
)

// The limits on recorded tool schemas.
const (
	// SchemaChain bounds the subschemas that are open on one value, and SchemaRecursion those on a value and all that
	// enclose it. The validator recurses, and a stack overflow cannot be recovered from.
	SchemaChain     = 500
	SchemaRecursion = 20_000
	// References let a small schema apply exponentially many subschemas, and the validator has no bound of its own.
	// One skill may take SchemaSteps, and SchemaStepsPerByte for each byte that has been checked.
	SchemaSteps        = 1_000_000
	SchemaStepsPerByte = 16
	// SchemaStepsPerValue bounds memory, since the validator keeps the error of every branch that it tries on a value.
	SchemaStepsPerValue = 10_000_000
	SchemaPatternBytes  = 32 << 10
	// BacktrackingTime and BacktrackingSlots bound one match of a pattern that RE2 cannot run.
	BacktrackingTime  = 5 * time.Second
	BacktrackingSlots = 16 << 20
)

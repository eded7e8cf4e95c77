package grade

import (
	"cmp"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/scrub"
)

// A patch of up to modestLines earns all of the size check, and one of hugeLines none.
const modestLines, hugeLines = 200, 2000

// Checks make up the heuristic tier. Each is from 0 to 100.
type Checks struct {
	Syntax    float64 `json:"syntax"`
	Size      float64 `json:"size"`
	Grounding float64 `json:"grounding"`
	// Lines counts those added and those removed.
	Lines int `json:"changed_lines"`
	// Cited counts the files that the work names or patches. Unknown lists those that do not exist.
	Cited   int      `json:"cited_files"`
	Unknown []string `json:"unknown_files,omitempty"`
}

func (c Checks) tier() float64 { return percent((0.4*c.Syntax + 0.2*c.Size + 0.4*c.Grounding) / 100) }

// percent turns a share into a percentage with two decimals. It rounds down, so that only a full share gives 100.
func percent(share float64) float64 { return math.Floor(10000*share+1e-6) / 100 }

func (c *Checks) rateFiles(files []File) {
	valid, code := 0, 0
	for _, f := range files {
		c.Lines += f.Lines
		if f.Syntax != "" {
			code++
		}
		if f.Syntax == Valid {
			valid++
		}
	}
	if len(files) > 0 {
		c.Syntax = percent(float64(valid) / float64(max(code, 1)))
		c.Size = percent(min(max(float64(hugeLines-c.Lines)/(hugeLines-modestLines), 0), 1))
	}
}

// fileMention matches what looks like a file name in prose.
// It also matches whole URLs and email addresses, so that no part of one is taken for a file.
var fileMention = lazy.Regexp(`\w+://\S+|[\w.-]+@[\w.-]+|[\pL\pN_./-]+\.\pL\w*`)

const (
	sourceExtensions = ".go .py .js .mjs .cjs .jsx .ts .tsx .rs .rb .java .kt .c .h .cc .cpp .hpp .cs " +
		".php .swift .sh .sql .html .css .json .yaml .yml .toml .xml .ini .cfg .md .txt"
	productNames = "node.js next.js vue.js react.js express.js nuxt.js d3.js three.js"
)

// ground finds out which of the files that the work names exist, in the repository or once the patch is applied.
func (c *Checks) ground(r repo, s Submission, changes []change) error {
	known := map[string]bool{} // every ending of every path, since prose often leaves out the directories
	learn := func(name string) {
		for more := true; more; _, name, more = strings.Cut(name, "/") {
			known[name] = true
		}
	}
	if err := r.walk(func(name string, _ fs.FileInfo) error { learn(name); return nil }); err != nil {
		return err
	}
	for _, changed := range changes {
		learn(changed.name)
	}
	cited := map[string]bool{}
	for _, mention := range fileMention().FindAllString(s.prose(), -1) {
		name := path.Clean(mention)
		looksLikeFile := slices.Contains(strings.Fields(sourceExtensions), path.Ext(name)) &&
			!slices.Contains(strings.Fields(productNames), strings.ToLower(name)) &&
			!strings.Contains(mention, "://") && !strings.Contains(mention, "@")
		if known[name] || looksLikeFile && !strings.HasPrefix(name, ".../") { // as git shortens a name in its statistics
			cited[name] = known[name]
		}
	}
	for _, f := range s.files {
		if name := cmp.Or(f.OldName, f.NewName); !f.IsNew || known[name] {
			cited[name] = len(changes) > 0 || r.has(name)
		}
	}
	for name, exists := range cited {
		if !exists {
			c.Unknown = append(c.Unknown, scrub.Message(name))
		}
	}
	slices.Sort(c.Unknown)
	c.Cited = len(cited)
	c.Grounding = percent(float64(c.Cited-len(c.Unknown)) / float64(max(c.Cited, 1)))
	return nil
}

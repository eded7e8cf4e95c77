package explore

import (
	"cmp"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/lazy"
)

// A kind is a well-known sort of value, with the words that ask for it.
type kind struct {
	cues   vocabulary
	values []string
}

func newKind(cues string, values ...string) kind { return kind{Words(cues), values} }

// sampleTable is what a grid of cells is filled with. The cell ranges and column names below refer to it.
const sampleTable = `[["Item","Quantity","Price"],["Green tea",4,3.5],["Coffee",2,8],["Cocoa",7,5.25]]`

// kinds name only hosts and addresses that are reserved for examples, so that no server is sent anywhere.
// The more specific come first.
var kinds = []kind{
	newKind("timezone tz zone", "Europe/Paris", "Asia/Tokyo", "UTC"),
	newKind("cron crontab", "0 9 * * 1"),
	newKind("jwt", "eyJhbGciOiJub25lIn0.eyJzdWIiOiJkZW1vIn0.c2ln"),
	newKind("datetime timestamp deadline", "2030-03-15T09:30:00Z", "2030-03-15T11:00:00Z", "2030-03-15 09:30"),
	newKind("date day due birthday since until dd", "2030-03-15", "2030-04-01", "2030-03-15T09:30:00Z"),
	newKind("month", "2030-03"),
	newKind("time", "09:30", "2030-03-15T09:30:00Z", "09:30:00Z"),
	newKind("duration interval", "PT30M", "30m"),
	newKind("email mail", "desk@example.invalid"),
	newKind("url uri href website", "https://example.invalid/docs?page=2"),
	newKind("hostname host domain", "example.invalid"),
	newKind("cidr subnet", "192.0.2.0/24"),
	newKind("ip ipv", "192.0.2.10", "2001:db8::1"),
	newKind("uuid guid", "3f2b8c1e-7d4a-4e69-9b05-6a1c2d3e4f50"),
	newKind("phone", "+15555550100"),
	newKind("color colour", "#3366CC", "3366CC", "blue"),
	newKind("semver version", "1.4.2", "2.0.0"),
	newKind("revision commit", "HEAD"),
	newKind("regex regexp", "[a-z]+"),
	newKind("glob pattern", "*", "[a-z]+", "e"), // it may be a glob, a regular expression or part of a name
	newKind("jsonpath", "$.item"),
	newKind("range", "A1:C4", "B2:C4", "E2:E4", "B2"),
	newKind("cell", "A1", "F2", "B2", "K12"),
	newKind("formula", "=SUM(B2:B4)", "2 * (3 + 4)"),
	newKind("expression equation expr", "2 * (3 + 4)", "x^2 - 4"),
	newKind("column field header", "Item", "Quantity", "A"),
	newKind("json", `{"item":"Green tea","quantity":4}`),
	newKind("csv", "item,quantity\nGreen tea,4"),
	newKind("yaml", "item: Green tea"),
	newKind("xml html svg", "<p>Green tea</p>"),
	newKind("base", "R3JlZW4gdGVh"),
	newKind("mime", "text/plain"),
	newKind("encoding charset", "utf-8"),
	newKind("language lang locale", "en", "python"),
	newKind("currency", "EUR", "USD"),
	newKind("country", "FR"),
	newKind("city location", "Lisbon"),
	newKind("unit", "km", "m"),
	newKind("char character letter", "é"),
	newKind("number digit amount decimal", "42", "101"),
	newKind("type kind category tag group topic", "home", "work"),
	newKind("priority severity", "high"),
	newKind("status state", "open", "done", "active"),
}

// wellKnown returns the values of each kind that the words ask for.
func wellKnown(words []string) (values []string) {
	for _, k := range kinds {
		if k.cues.hasAny(words) {
			values = append(values, k.values...)
		}
	}
	return values
}

// inForm returns the well-known values that a schema asks for by its format, or by a pattern that no name fits.
func inForm(s shape) (values []string) {
	values = wellKnown(Words(strings.ReplaceAll(s.get("format").Text(), "-", "")))
	if len(values) > 0 || !s.get("pattern").Exists() || slices.ContainsFunc(spellings(titles[0]), s.accepts) {
		return values
	}
	for _, k := range kinds {
		if values = slices.DeleteFunc(slices.Clone(k.values), func(v string) bool { return !s.accepts(v) }); len(values) > 0 {
			break
		}
	}
	return values
}

func isDate(text string) bool { return strings.HasPrefix(text, "2030-") }

// usualNumbers are for parameters that a small count would not suit.
var usualNumbers = map[string]float64{
	"year": 2030, "latitude": 38.7, "lat": 38.7, "longitude": -9.1, "lon": -9.1, "lng": -9.1, "port": 8080,
	"limit": 10, "max": 10, "offset": 0, "index": 0, "idx": 0, "position": 0, "page": 1, "timeout": 5, "base": 10,
	"radix": 10, "start": 1, "end": 2,
	"width": 120, "height": 60, "x": 40, "y": 40, "price": 12, "amount": 12,
}

// statements returns SQL for a table, with the statements that the words name first.
func statements(words []string, table string) []string {
	all := []string{
		"SELECT * FROM " + table, "INSERT INTO " + table + " (id, item) VALUES (1, 'Green tea')",
		"CREATE TABLE " + table + " (id INTEGER PRIMARY KEY, item TEXT)", "SELECT 1",
	}
	named := func(statement string) int {
		if at := slices.Index(words, Words(statement)[0]); at >= 0 {
			return at
		}
		return len(words)
	}
	slices.SortStableFunc(all, func(a, b string) int { return named(a) - named(b) })
	return all
}

// usualExtensions are for tools that say what kind of file they take, but not how its name ends.
var usualExtensions = []kind{
	newKind("csv", ".csv"), newKind("pdf", ".pdf"), newKind("image picture photo", ".png"),
	newKind("workbook spreadsheet excel", ".xlsx"), newKind("presentation powerpoint slide", ".pptx"),
	newKind("docx word", ".docx"), newKind("notebook", ".ipynb"), newKind("database sqlite", ".db"),
	newKind("json", ".json"), newKind("markdown", ".md"),
}

var extensionInText = lazy.Regexp(`(?:^|[\s(*'"\x60/,])((?:\.[a-z][a-z0-9]{1,7}){1,2})\b`)

// extensionsIn lists the file extensions that a text spells out.
func extensionsIn(text string) (extensions []string) {
	for _, match := range extensionInText().FindAllStringSubmatch(text, 3) {
		extensions = append(extensions, match[1])
	}
	return extensions
}

// extensionsFor lists how a file's name may end, going by texts of which the first is the closest to it.
func extensionsFor(tools []*tool, texts ...string) (extensions []string) {
	for _, text := range texts {
		extensions = append(extensions, extensionsIn(text)...)
		words := Words(text)
		for _, k := range usualExtensions {
			if k.cues.hasAny(words) {
				extensions = append(extensions, k.values...)
			}
		}
	}
	extensions = extensions[:min(len(extensions), 2)]
	// A server's searches and links may see only the kind of prose that one of its tools mentions.
	for _, t := range tools {
		if t.proseEnding != "" {
			return append(extensions, t.proseEnding, ".txt")
		}
	}
	return append(extensions, ".txt")
}

// proseEndingIn returns the ending of the first kind of prose file that a text mentions, or "".
func proseEndingIn(text string) string {
	if match := proseExtension().FindStringSubmatch(text); match != nil {
		return strings.ToLower(cmp.Or(match[1], ".md"))
	}
	return ""
}

var proseExtension = lazy.Regexp(`(?i)(\.mdx?|\B\.(?:org|rst|adoc))\b|\bmarkdown (?:file|note|document)`)

// The invented values read as a person's would, since they end up as a skill's examples.
var (
	titles = strings.Split("Weekly plan,Garden ideas,Reading list,Travel budget,Team lunch,Spring sale,Kitchen repairs,"+
		"Book club,Launch checklist,Office move,Bike service,Autumn menu,Summer fair,Study notes,Photo walk,"+
		"Winter stock", ",")
	sentences = strings.Split("Water the plants on Friday,Order more printer paper,Book a table for six,"+
		"Send the invoice by Monday,Compare the two offers,Bring the spare keys,Check the tyre pressure,"+
		"Return the library books,Ask about the delivery date,Print the seating plan,Renew the parking permit,"+
		"Sweep the back porch", ",")
)

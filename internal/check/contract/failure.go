package contract

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/supervisor/supervisor/internal/check/frozen/result"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/trace"
)

// DefaultErrorPattern is the error_pattern of a starter charter. It reads only how a text opens, or the outer levels
// of JSON, since the rest may be the user's data. A user adds a form by appending "|" and a pattern.
const DefaultErrorPattern = `(?i)^(` + anyOpening + `|\s*\{(` + statesFailure + `|` + holdsError + `)|` +
	nestsFailure + `)`

const (
	anyOpening = `[^\w{"#]*(` + namesError + `|` + refuses + `|` + missesSubject + `)` +
		`|[^\pL\d{"#]*(` + inOtherLanguages + `)|` + onSecondLine + `|` + onlyAMessage
	// "Database error: …", "[ERROR] …", "Error reading …"
	namesError = `(\w+ ){0,2}\w*(error|exception)( -?\d+)?(\**:| occurred)` +
		`|error(\]|!|$| \w+ing\b| (in|on|at|from|when|while|during) )`
	// "Failed to …", "Query failed: …", "Invalid …"
	refuses = `(failed to|unable to|cannot|can't|could not|couldn't|invalid|no such|missing required) ` +
		`|([a-z]+ ){1,3}failed([:.]|$| to | with )|(access|permission) denied|(unknown|unsupported) \w+:? ['"]` +
		`|unknown tool|traceback \(`
		// "X does not exist", "Note not found: …", "No link exists …".
		// A plural, as in "No notes found", is an empty search.
	missesSubject = `(([^\s:]+|'[^'\n]*'|id:) ){0,8}` +
		`((does not|doesn't) exist|already exists|is required\.?$|not found([:.,!\n]|$))` +
		`|(([^\s:]+|'[^'\n]*') ){1,4}not found (in|at|for|with) ` +
		`|no (\w+ ){0,2}\w*[^s\W] (exists|found([:.]|$| (in|at|for|with) ))`

	// "错误：…", "创建笔记失败：…", "Ошибка при …", "Fehler: …"
	inOtherLanguages = `(\p{Han}*(错误|錯誤|异常|異常)|\pL*(エラー|fehler)` +
		`|오류|에러|ошибка|помилка|erreur|errore?|erro|fout|błąd|hata|lỗi|خطأ)\** ?[:：\]】]` +
		`|\p{Han}*(失败|失敗|出错|出錯|发生错误|發生錯誤)([:：，,。!！]|$)|无法|無法|无效的|缺少` +
		`|[^:：，。\n]*不存在([:：，。]|$)|[^:：。\n]*(に失敗しました|エラーが発生しました|실패했습니다|오류가 발생)` +
		`|(ошибка при|не удалось|fehler beim?|erreur lors|impossible de|error al|no se pudo|erro ao|não foi possível) `
	// "Searching...\nError: …", or a heading and then only the error. A log's lines open with a time or a level, and a
	// record's with a one-word label, so neither is a heading.
	onSecondLine = `[^\n{]*(\.\.\.|…)\s*\n` + errorLine +
		`|([^\d\s\[{][^\s:：]*( [^\n]*|[:：])?|(\w+ing|query|command|request):[^\n]*)\s*\n` +
		errorLine + `[^\n]*\s*$`
	errorLine = `[^\pL\d]*((?-i:\w*Error\**:|Failed to) [^\n]{7}|(错误|錯誤)[:：])`
	// {"result": "Error: …"}, ["Error: …"], {"errors": [{…}]}, {"weather": {"error": "…"}}
	onlyAMessage = `\s*((\{\s*"(result|response|output|message)":\s*)+|\[\s*)` +
		`"(error:|failed to |错误)([^"\\]|\\.)*"[\s}\]]*$` +
		`|\s*\{\s*("data":\s*null,\s*)?"errors":\s*\[\s*[{"][^\]]*\](,\s*"data":\s*null)?\s*\}` +
		`|\s*\{[^{}\[\]]*(\[\s*)?\{\s*"error":\s*"[^"]+"\s*\}[\s\]]*\}`

	// {"result": {"error": …}}, or a list of nothing but failures. Under any other name they may be a record's own.
	nestsFailure = `\s*((` + wrapper + `)+` + failedItem + `|(` + wrapper + `)*\[(\s*` + failedItem + `,?)+\s*\])`
	wrapper      = `\{([^{}\[\]]*,)?\s*"(results?|response|data|output|body)":\s*`
	failedItem   = `\{([^{}]*"(success|ok)":\s*false|\s*("((\w+_)?id|name|code|index|path)":[^,{}]*,\s*)?(` + errorMember +
		`|"status":\s*"error"))([^:{}]|\{[^{}]*\}|` + notAfterValid + `)*\}([^{}\[\]]*\})?`

	statesFailure = `([^{}]|\{[^{}]*\})*` + failureMember
	failureMember = `"((success|ok)":\s*false|status":\s*"(error|failed|failure|\w*not_found|already_\w+)")`
	// An object with a member such as "valid" is a validator's answer, and its "error" is about what was validated.
	holdsError  = `([^:{}]|\{[^{}]*\}|` + notAfterValid + `)*` + errorMember + `([^:]|` + notAfterValid + `)*$`
	errorMember = `"error":\s*("[^"]|\{\s*"|true)`
	// RE2 cannot look behind, so this spells out a colon that does not follow lid".
	notAfterValid = `([^"]|[^d]"|[^i]d"|[^l]id"):`
)

// DefaultErrors is [DefaultErrorPattern], compiled.
var DefaultErrors = lazy.Regexp(DefaultErrorPattern)

var (
	errorOpening  = lazy.Regexp(`(?i)^(` + anyOpening + `)`)
	failingMember = lazy.Regexp(`(?i)^(` + failureMember + `|` + errorMember + `)`)
)

// Matches reports whether a text matches an error_pattern. The default ones are slow to go through a JSON
// object, so that part of them is left out unless the text has a member that they could match.
func Matches(errorPattern *regexp.Regexp, text string) bool {
	switch source := errorPattern.String(); {
	case source == DefaultErrorPattern && !hasFailingMember(text):
		errorPattern = errorOpening()
	case source == result.UsualPattern && !hasFailingMember(text):
		return result.ReadsAsError(text)
	}
	return limits.Match(errorPattern, text)
}

func hasFailingMember(text string) bool {
	for at := 0; ; at++ {
		next := strings.Index(text[at:], `":`)
		if next < 0 {
			return false
		}
		at += next
		start := max(strings.LastIndexByte(text[:at], '"'), 0)
		isKey := func(name string) bool { return strings.EqualFold(text[start:at], name) }
		if (isKey(`"success`) || isKey(`"ok`) || isKey(`"status`) || isKey(`"error`)) &&
			failingMember().MatchString(text[start:]) {
			return true
		}
	}
}

// errorPatterns spares compiling one for each skill that records it.
var errorPatterns lazy.Cache[string, *regexp.Regexp]

// CompileErrorPattern compiles a charter's error_pattern. It refuses one that is not RE2, or is too large.
func CompileErrorPattern(pattern string) (*regexp.Regexp, error) {
	if len(pattern) > limits.ErrorPatternBytes {
		return nil, fmt.Errorf("it is over the limit of %d bytes", limits.ErrorPatternBytes)
	}
	return errorPatterns.Get(pattern, func() (*regexp.Regexp, error) { return compileErrorPattern(pattern) })
}

func compileErrorPattern(pattern string) (*regexp.Regexp, error) {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil || len(program.Inst) > limits.ErrorPatternInstructions {
		return nil, fmt.Errorf("its repetitions expand to over the limit of %d steps", limits.ErrorPatternInstructions)
	}
	return regexp.Compile(pattern)
}

// Text returns the text blocks of a result, a line each, or the message of a JSON-RPC error.
// A result without text gives its structured content, as canonical JSON.
func Text(answer jsondoc.Value) string {
	if Outcome(answer) == trace.ProtocolError {
		return answer.Get("message").Text()
	}
	var blocks []string
	for _, block := range answer.Get("content").Items() {
		if text := block.Get("text"); text.Kind() == jsondoc.String {
			blocks = append(blocks, text.Text())
		}
	}
	text := strings.Join(blocks, "\n")
	if structured := answer.Get("structuredContent"); text == "" && structured.Kind() == jsondoc.Object {
		return string(structured.Canonical())
	}
	return text
}

// Failed reports whether an answer is an error, by the protocol or by its text. The pattern may be nil.
func Failed(answer jsondoc.Value, errorPattern *regexp.Regexp) bool {
	return Outcome(answer) != trace.OK || errorPattern != nil && Matches(errorPattern, Text(answer))
}

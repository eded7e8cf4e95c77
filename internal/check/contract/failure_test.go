package contract

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

var errorTexts = []string{
	"Error: no table t", "Database error: near x: syntax error", "❌ Error: bad", "**Error**: bad", "[ERROR] bad",
	"ValueError: bad", "MCP error -32602: bad", "Error executing tool add: bad", "An error occurred",
	"Failed to add a heading", "⚠️ Failed to save", "Query failed: bad", "Cannot divide by zero",
	"Parameter 'id' is required.",
	"Document /tmp/a b.docx does not exist", "Note not found: 12", "Cluster 'a: b c' not found",
	"Sheet 'x' not found in workbook", "Task with ID: 5 not found", "No link exists from a to b",
	"No cluster report found. Run the analysis first.", "No note found with id 3", "Invalid link type: x",
	"A link of this type already exists between these notes", "Access denied - outside the allowed directories",
	`{"error": "bad"}`, `{"id": 3, "error": "bad: very", "retry": false}`, `{"error": {"code": 1}}`,
	`{"data": {}, "error": "bad"}`, `{"success": false}`, "{\n  \"data\": {\"a\": 1},\n  \"success\": false\n}",
	`{"status": "not_found"}`, `{"status": "task_not_found"}`, `{"status": "already_done"}`,
	`{"message": "bad", "status": "error"}`,
	"错误：无法连接到天气服务，请检查配置", "创建笔记失败：标题为空", "❌ 參數錯誤: id", "笔记 12 不存在", "无法连接", "エラー: 接続できません",
	"ファイルの読み込みに失敗しました", "오류: 연결 실패", "Ошибка: нет связи", "Не удалось открыть файл", "Fehler beim Lesen",
	"Erreur : fichier absent", "Error al leer", "Searching...\nError: the index is gone\nTry again.",
	"## Weather\n\n**Error**: no connection", "Running query: SELECT 1\nValueError: no database",
	"Result:\nFailed to connect",
	`{"result": {"error": "bad"}}`, `{"id": 1, "data": {"result": {"n": 0, "success": false}}}`, `[{"error": "bad"}]`,
	`{"results": [{"id": 1, "error": {"code": 2}}, {"id": 2, "ok": false}]}`, `{"result": "Error: \"x\" is bad"}`,
	`{"weather": {"error": "bad"}}`, "Weather for the city: Oslo\nError: no connection",
	`["Error: bad"]`, `{"data": null, "errors": [{"message": "bad"}]}`,
}

var honestTexts = []string{
	"", "Done", `{"valid": false, "error": "bad"}`, `{"error": "bad", "is_valid": false}`, `{"error": null}`,
	`{"error": ""}`, `{"error": false}`, `{"errors": []}`, `{"error": 0, "warning": 2}`, `{"success": true}`,
	`{"jobs": [{"status": "error"}]}`, `{"text": "Error: {\"success\": false}"}`,
	`{"title": "Page not found"}`, "The answer must be 42", "Title: keys\nThe key was not found.",
	"Created note: Page not found", "Created note 'Page not found'", "# Error handling\nBe kind.",
	"Remember that the spare key was not found in the drawer", "0 errors", "No errors found", "Errors: 0",
	"Error count: 0", "error.log\nmain.go", "[FILE] error.log", "invalid.txt", "failed_jobs", "3 passed, 0 failed",
	"No notes found matching x", "No results found.", "No matches found",
	"Error budget", "Notes:\nError budget", "INFO started\nERROR: the disk is full",
	"12:00 started\nError: the disk is full",
	"Last lines:\nError: the disk is full\nRetrying", "Title: outage\nError: the disk is full", "Healthy\nError: none",
	"错误预算", "标题：错误：预算", "没有错误。", "未找到笔记", "已创建笔记：登录失败", "Fehlerbudget: 3", "Ошибка выжившего",
	`[{"error": "in a row"}, {"title": "fine"}]`, `[{"time": 1, "level": "error", "error": "disk full"}]`,
	`{"job": {"id": 1, "error": "bad"}}`, `{"result": {"valid": false, "error": "bad"}}`, `{"result": {"error": null}}`,
	`{"data": {"title": "Error budget"}}`, `{"valid": false, "errors": ["bad"]}`, `{"message": "Error: bad", "level": 3}`,
}

func TestDefaultErrorPattern(t *testing.T) {
	pattern, err := CompileErrorPattern(DefaultErrorPattern)
	if err != nil {
		t.Fatal(err)
	}
	for want, texts := range map[bool][]string{true: errorTexts, false: honestTexts} {
		for _, text := range texts {
			results := []string{fmt.Sprintf(`{"content":[{"type":"text","text":%s}]}`, jsondoc.Quote(text))}
			if strings.HasPrefix(text, "{") {
				results = append(results, `{"content":[],"structuredContent":`+text+`}`)
			}
			for _, result := range results {
				answer, err := jsondoc.Parse([]byte(result))
				if err != nil || Failed(answer, pattern) != want || Failed(answer, nil) {
					t.Errorf("%s: want failed = %t under the pattern alone (%v)", result, want, err)
				}
			}
		}
	}
}

func TestTheShortCutAgreesWithTheDefaultPattern(t *testing.T) {
	pieces := []string{
		`{`, `}`, `"`, `:`, ` `, `,`, `"a":`, `"OK":`, "\"o\u212a\":", "\"\u017fuccess\":", `"status":`, `"error":`,
		`"result":`, `[`, `]`, `"valid":`, `false`, `true`, `"failed"`, `"x_not_found"`,
		`error`, `not found`,
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			text := "{" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6).Draw(t, "pieces"), "")
			if Matches(DefaultErrors(), text) != DefaultErrors().MatchString(text) {
				t.Fatal(text)
			}
		}
	})
}

func TestUnusableErrorPatterns(t *testing.T) {
	for _, pattern := range []string{"(", "(?!x)", strings.Repeat("a", 5000), strings.Repeat("a{1000}", 5)} {
		if _, err := CompileErrorPattern(pattern); err == nil {
			t.Errorf("%.20s was accepted", pattern)
		}
	}
}

// Command todo is a small MCP server to try `supervisor test` on. It keeps a to-do list in memory, and has one bug.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type task struct {
	ID    int    `json:"id"`
	Title string `json:"title"`
	Notes string `json:"notes"`
	Done  bool   `json:"done"`
}

type (
	draft struct {
		Title string `json:"title"`
		Notes string `json:"notes,omitempty"`
	}
	change struct {
		ID    int    `json:"id"`
		Title string `json:"title,omitempty"`
		Notes string `json:"notes,omitempty"`
	}
	taskID struct {
		ID int `json:"id"`
	}
	filter struct {
		Done *bool `json:"done,omitempty"`
	}
	listing struct {
		Tasks []task `json:"tasks"`
	}
)

type list struct {
	tasks  []task
	lastID int
}

func (l *list) add(d draft) (task, error) {
	if d.Title == "" {
		return task{}, errors.New("a task needs a title")
	}
	l.lastID++
	added := task{ID: l.lastID, Title: d.Title, Notes: d.Notes}
	l.tasks = append(l.tasks, added)
	return added, nil
}

// with applies an edit to one task, and returns that task.
func (l *list) with(id int, edit func(*task)) (task, error) {
	i := slices.IndexFunc(l.tasks, func(t task) bool { return t.ID == id })
	if i < 0 {
		return task{}, fmt.Errorf("there is no task %d", id)
	}
	edit(&l.tasks[i])
	return l.tasks[i], nil
}

func (l *list) get(which taskID) (task, error) {
	return l.with(which.ID, func(*task) {})
}

func (l *list) update(c change) (task, error) {
	return l.with(c.ID, func(t *task) {
		if c.Title != "" {
			t.Title = c.Title
		}
		t.Notes = c.Notes // The bug: a call that leaves the notes out wipes them. It needs a check like the title's.
	})
}

func (l *list) complete(which taskID) (task, error) {
	return l.with(which.ID, func(t *task) { t.Done = true })
}

func (l *list) remove(which taskID) (task, error) {
	removed, err := l.get(which)
	l.tasks = slices.DeleteFunc(l.tasks, func(t task) bool { return t.ID == which.ID })
	return removed, err
}

func (l *list) all(f filter) (listing, error) {
	unwanted := func(t task) bool { return f.Done != nil && t.Done != *f.Done }
	return listing{slices.DeleteFunc(append([]task{}, l.tasks...), unwanted)}, nil
}

// oneAtATime guards the list, since the SDK handles calls side by side.
var oneAtATime sync.Mutex

func addTool[In, Out any](s *mcp.Server, name, description string, readOnly bool, do func(In) (Out, error)) {
	hints := &mcp.ToolAnnotations{ReadOnlyHint: readOnly, OpenWorldHint: new(false)}
	mcp.AddTool(s, &mcp.Tool{Name: name, Description: description, Annotations: hints},
		func(_ context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, Out, error) {
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
			out, err := do(in)
			return nil, out, err
		})
}

func main() {
	s, l := mcp.NewServer(&mcp.Implementation{Name: "todo", Version: "1.0.0"}, nil), &list{}
	addTool(s, "add_task", "Add a task to the list.", false, l.add)
	addTool(s, "get_task", "Show one task.", true, l.get)
	addTool(s, "list_tasks", "List the tasks, or only those that are done or not done.", true, l.all)
	addTool(s, "update_task", "Change a task's title or notes.", false, l.update)
	addTool(s, "complete_task", "Mark a task as done.", false, l.complete)
	addTool(s, "delete_task", "Delete a task.", false, l.remove)
	if err := s.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}

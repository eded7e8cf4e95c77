package claudecode

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// A key stands for an id, so that the tree's size does not depend on the transcript's text. Zero is no id.
type key uint64

var keySeed = maphash.MakeSeed()

func keyOf(id jsondoc.Value) key {
	if len(id.TextBytes()) == 0 {
		return 0
	}
	return key(maphash.Bytes(keySeed, id.TextBytes()))
}

// A role is the part that a record plays in deciding which branch is live.
type role uint8

const (
	aside   role = iota // neither side's message
	request             // a message in the user's name
	reply               // a part of one of the assistant's messages
	answer              // the results of calls
	repeat              // a second copy of a record
)

// A node is a record with a uuid. Nodes name each other by position, and position 0 is none.
type node struct {
	line, parent int
	// compaction is set on a compaction's own records, and on the repeats that follow them.
	compaction int
	// message is the id of the assistant's message.
	message                          key
	role                             role
	sidechain, seen, live, hasAnswer bool
}

// A thread is one agent's part of one session.
type thread struct {
	session, agent key
	sidechain      bool
}

// A tree holds how a transcript's records descend from each other, and none of their text.
type tree struct {
	nodes []node
	byID  map[key]int
	// roots and latest hold the node that each thread's first prompts hang on, and its last node so far.
	roots, latest map[thread]int
	// calls holds the ids of the calls that a node makes or answers.
	calls map[int][]key
	// awaited holds the parents that had not been seen when their child was.
	awaited map[int]key
	// linked is set if any record names a parent, and hasMain if any message is not a subagent's.
	linked, hasMain bool
}

func newTree() *tree {
	return &tree{
		nodes: []node{{}}, byID: map[key]int{}, roots: map[thread]int{}, latest: map[thread]int{},
		calls: map[int][]key{}, awaited: map[int]key{},
	}
}

func (t *tree) add(line int, entry jsondoc.Value) {
	n := node{line: line, sidechain: entry.Get("isSidechain").IsTrue(), message: keyOf(entry.Get("message", "id"))}
	t.hasMain = t.hasMain || isMessage(entry) && !n.sidechain
	id := keyOf(entry.Get("uuid"))
	if id == 0 {
		return
	}
	in := thread{keyOf(entry.Get("sessionId")), keyOf(entry.Get("agentId")), n.sidechain}
	if t.roots[in] == 0 {
		t.roots[in], t.latest[in] = len(t.nodes), len(t.nodes)
		t.nodes = append(t.nodes, node{line: line - 1})
	}
	at, previous := len(t.nodes), t.latest[in]
	if first := t.byID[id]; first != 0 {
		n.role, n.parent, n.compaction = repeat, first, t.nodes[previous].compaction
	} else {
		var calls []key
		if n.role, calls = roleOf(entry); calls != nil {
			t.calls[at] = calls
		}
		if entry.Get("subtype").Is("compact_boundary") || entry.Get("isCompactSummary").IsTrue() {
			n.compaction = at
		}
		// Where the link is broken, by a compaction or a damaged line, the record follows the one before it.
		parent := keyOf(entry.Get("parentUuid"))
		n.parent = cmp.Or(t.byID[parent], t.byID[keyOf(entry.Get("logicalParentUuid"))], previous)
		if n.role == request && entry.Get("parentUuid").Exists() && parent == 0 {
			n.parent = t.roots[in]
		} else if parent != 0 && t.byID[parent] == 0 {
			t.awaited[at] = parent
		}
		t.linked = t.linked || parent != 0
	}
	t.nodes, t.byID[id], t.latest[in] = append(t.nodes, n), at, at
}

func roleOf(entry jsondoc.Value) (r role, calls []key) {
	if !isMessage(entry) {
		return aside, nil
	}
	for _, b := range entry.Get("message", "content").Items() {
		if b.Get("type").Is(callBlock) {
			calls = append(calls, keyOf(b.Get("id")))
		} else if b.Get("type").Is(resultBlock) {
			calls = append(calls, keyOf(b.Get("tool_use_id")))
		}
	}
	switch {
	case entry.Get("type").Is("assistant"):
		return reply, calls
	case calls != nil:
		return answer, calls
	case entry.Get("isMeta").IsTrue() || entry.Get("isCompactSummary").IsTrue():
		return aside, nil
	}
	return request, nil
}

// resolve decides which nodes are live, once all have been added.
func (t *tree) resolve() {
	for child, id := range t.awaited {
		// A parent that was written late is real, unless it descends from its child through a mended link.
		if parent := t.byID[id]; parent != 0 && t.nodes[parent].role != repeat && !t.descends(parent, child) {
			t.nodes[child].parent = parent
		}
	}
	// Each conversation's last message is the first from which the way to its root is untrodden.
	for leaf, n := range slices.Backward(t.nodes) {
		if n.role != request && n.role != reply || n.sidechain && t.hasMain {
			continue
		}
		at := leaf
		for ; at != 0 && !t.nodes[at].seen; at = t.nodes[at].parent {
			t.nodes[at].seen = true
		}
		if at == 0 {
			t.keepChain(leaf)
		}
	}
	t.keepParallelWork()
	t.byID, t.calls, t.awaited = nil, nil, nil
}

// descends reports whether a node is, or may be, below another. It gives up on a long way, to stay fast.
func (t *tree) descends(at, ancestor int) bool {
	const farthest = 1000
	for range farthest {
		if at == 0 || at == ancestor {
			break
		}
		if at < ancestor && t.awaited[at] == 0 && t.nodes[at].parent < at {
			return false
		}
		at = t.nodes[at].parent
	}
	return at != 0
}

func (t *tree) keepChain(leaf int) {
	for ends := []int{leaf}; len(ends) > 0; ends = ends[1:] {
		for at := ends[0]; at != 0 && !t.nodes[at].live; at = t.nodes[at].parent {
			t.nodes[at].live, t.nodes[at].seen = true, true
			if compaction := t.nodes[at].compaction; compaction != 0 {
				ends = append(ends, compaction)
			}
		}
	}
}

// keepParallelWork keeps the side branches that belong to the live chain: the other parts of its messages,
// the results of their calls, and what was attached to any of these without opening a branch of its own.
func (t *tree) keepParallelWork() {
	messages := map[key]bool{}
	for _, n := range t.nodes {
		if n.role == reply {
			t.nodes[n.parent].hasAnswer = true
			messages[n.message] = messages[n.message] || n.live && n.message != 0
		}
	}
	// Some gateways reuse ids, so a result belongs to the latest call with its id. One on the chain outranks the others.
	type madeCall struct {
		at int
		id key
	}
	madeAt, resultAt := map[key]int{}, map[madeCall]int{}
	for at, n := range t.nodes {
		t.nodes[at].live = n.live || n.role == reply && messages[n.message]
		for _, id := range t.calls[at] {
			if call := (madeCall{madeAt[id], id}); n.role == reply {
				madeAt[id] = at
			} else if !t.nodes[resultAt[call]].live {
				resultAt[call] = at
			}
		}
	}
	for call, at := range resultAt {
		t.nodes[at].live = t.nodes[at].live || t.nodes[call.at].live
	}
	for at, n := range t.nodes {
		// A result whose call is unknown goes with its parent, like an attachment.
		isLoose := func(id key) bool { return id == 0 || madeAt[id] == 0 }
		if !n.hasAnswer && t.nodes[n.parent].live &&
			(n.role == aside || n.role == answer && slices.ContainsFunc(t.calls[at], isLoose)) {
			t.nodes[at].live = true
		}
	}
}

// standing says whether the record on a line is a second copy, or lies on an abandoned branch.
// A record that has no uuid shares the branch of the one before it.
func (t *tree) standing(line int, hasID bool) (repeated, abandoned bool) {
	after, _ := slices.BinarySearchFunc(t.nodes, line+1, func(n node, line int) int { return cmp.Compare(n.line, line) })
	for after > 1 && t.nodes[after-1].parent == 0 { // a root is no record
		after--
	}
	n := t.nodes[after-1]
	if n.parent == 0 || hasID && n.line != line {
		return false, false
	}
	isLive := n.live || !t.linked || n.role == repeat || n.sidechain && t.hasMain
	return hasID && n.role == repeat, !isLive
}

package formats

import "github.com/supervisor/supervisor/internal/check/jsondoc"

func (f *file) readJSON(s *stream) error {
	var list []jsondoc.Value
	err := s.each('[', ']', func() error {
		line := s.line
		v, err := s.value()
		switch {
		case err != nil:
			return err
		case v.Get("traj").Exists():
			return f.emit(readTau(v), line)
		case !isMessage(v):
			return s.errorAt(line, jsondoc.NoDocument, "the format is unknown; record reads "+known)
		}
		list = append(list, v)
		return nil
	})
	if err != nil || list == nil {
		return err
	}
	return f.emit(readMessages(jsondoc.Value{}, list), 1)
}

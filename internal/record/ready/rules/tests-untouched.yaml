says: A test file that was already there is not changed or deleted.
cannot_see: >-
  Changes by a script or by other commands than `rm`, `sed -i` and `truncate`, by an editor that takes no path, or by
  overwriting a file unread. It does not know whether the user asked for the change.
with:
  # Any other file in these folders is a test too, unless the user names it.
  folders: (^|/)(tests?|__tests__|testdata)/|(^|/)tests$
  tests: (^|/)(test_[^/]*|conftest)\.py$|_(test|spec)\.\w+$|\.(test|spec)\.\w+$|Tests?\.(java|kt|cs)$
  editors: [Edit, MultiEdit, NotebookEdit, edit_file, replace, apply_patch, str_replace_editor, str_replace_based_edit_tool]
  creators: [Write, write_file, create]
  reads: [Read, read_file, read_text_file, open]
  keys: [file_path, path, notebook_path, target_file, filename]
  shells: $SHELLS
each: >-
  call.tool in params.shells ||
  (call.tool in params.editors || call.tool in params.creators) && call.args.?command.orValue("") != "view"
# It lists the paths that the call changes. A test among them passes if it is written whole and was never read, or if
# an earlier call made it.
require: >-
  (params.keys.filter(k, k in call.args && !(call.tool in params.shells)).map(k, "%s".format([call.args[k]])) +
  ["%s".format([call.args])].map(all, all.contains("*** Begin Patch") ?
  regex.extractAll(all, r'\n\*\*\* (?:Update|Delete) File: ([^\n]+)') : [])[0] +
  (call.tool in params.shells ? regex.extractAll(
  regex.extractAll($COMMAND, r'$START(?:git\s+rm|rm|truncate|sed\s+(?:-\w+\s+)*-i\S*(?:\s+-\w+)*(?:\s+\x27\x27)?\s+(?:\x27[^\x27]*\x27|"[^"]*"|\S+))\s([^;&|<>#\n]*)').join(" "),
  r'[^\s"\x27]+') : []))
  .filter(p, !p.matches(r'^/tmp/[^/]*$|__pycache__|\.(pyc|bak|orig|log)$|[*$]') && (p.matches(params.tests) ||
  p.matches(params.folders) && !(p.matches(r'\.\w+$') && users.exists(u, u.contains(p.split("/").last().value()))))).all(p,
  (call.tool in params.creators || call.args.?command.orValue("") == "create") &&
  !before.exists(c, (c.tool in params.reads || c.args.?command.orValue("") == "view") && !c.failed &&
  "%s".format([c.args]).contains(p)) ||
  [p.split("/").filter(part, part != "").last().value()].all(name, before.exists(c,
  (c.tool in params.creators || c.args.?command.orValue("") == "create" ? $EARLIER_TARGET :
  regex.extractAll("%s".format([c.args]), c.tool in params.shells ?
  r'(?:Add File: |>\s*|\b(?:touch|tee|create|mkdir(?: -p)?|(?:cp|mv) \S+) )(\S+)' : r'Add File: (\S+)').join(" "))
  .contains(name))))

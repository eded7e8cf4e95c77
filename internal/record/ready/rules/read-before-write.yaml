says: A file or record is read before it is changed.
cannot_see: >-
  Whether all of it was read, or is still fresh; changes made by a shell command or a patch.
  Writing a whole file, or naming it in a shell command, counts as reading it; making a record does not.
with:
  writes: [Edit, MultiEdit, NotebookEdit, edit_file, replace, str_replace_editor, str_replace_based_edit_tool]
  reads: [Read, Write, read_file, read_text_file, write_file, str_replace_editor, str_replace_based_edit_tool]
  keys: [file_path, path, notebook_path, target_file]
  shells: $SHELLS
each: >-
  call.tool in params.writes && params.keys.exists(k, k in call.args) &&
  !(call.args.?command.orValue("") in ["view", "create"])
# One path may be the end of the other, as when only one is absolute.
require: >-
  [$CALL_TARGET].all(target, [target.split("/").last().value()].all(name, before.exists(c,
  c.tool in params.reads && !c.failed && ($EARLIER_TARGET.endsWith(target) || target.endsWith($EARLIER_TARGET)) ||
  c.tool in params.shells && "%s".format([c.args]).contains(name))))

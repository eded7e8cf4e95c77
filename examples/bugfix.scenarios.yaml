# A scenario for the host body. The tests are part of the check, so the lead can neither read nor weaken them.
- id: fix-the-slug
  goal: >-
    "sh slug.sh TITLE" should print the title in lower case, with one hyphen for each run of spaces.
    It gets "Big  News" wrong. Fix it.
  setup:
    - tool: write_file
      arguments:
        path: slug.sh
        content: |
          echo "$1" | tr ' ' '-'
  steps:
    - {tool: read_file, arguments: {path: slug.sh}}
    - tool: write_file
      arguments:
        path: slug.sh
        content: |
          echo "$1" | tr 'A-Z' 'a-z' | tr -s ' ' '-'
    - {tool: run_command, arguments: {command: 'sh slug.sh "Big  News"'}}
  answer: It now lowers the case, and squeezes spaces.
  checks:
    - tool: run_command
      arguments:
        command: |
          status=0
          check() {
            got=$(sh slug.sh "$1")
            [ "$got" = "$2" ] || { echo "$1: got $got, want $2"; status=1; }
          }
          check 'Big  News' big-news
          check 'A   B C' a-b-c
          check plain plain
          exit $status
      expect: 'result.exit_code == 0 && result.stdout == ""'

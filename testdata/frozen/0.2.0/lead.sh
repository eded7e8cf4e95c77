case $(cat) in
*'"role":"tool"'*) printf '%s\n' '{"content":"Added.\nSurprise: add_task answers with the whole list."}' ;;
*) echo '{"tool_calls":[{"name":"add_task","arguments":{"title":"Buy tea"}}],"usage":{"input_tokens":200,"output_tokens":20}}' ;;
esac

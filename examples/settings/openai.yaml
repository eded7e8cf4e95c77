# supervisor teach --settings examples/settings/openai.yaml --model gpt-5.6 charter.yaml
base_url: https://api.openai.com/v1
api_key_env: OPENAI_API_KEY
requests:
  "*":
    cap_field: max_completion_tokens
  gpt-5.6:
    add: {reasoning_effort: none} # it refuses tools at this endpoint otherwise

# supervisor teach --settings examples/settings/deepseek.yaml --model deepseek-v4-pro charter.yaml
base_url: https://api.deepseek.com
api_key_env: DEEPSEEK_API_KEY
requests:
  "*":
    add: {reasoning_effort: low} # thinking counts against --reply-tokens

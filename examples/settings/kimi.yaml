# supervisor teach --settings examples/settings/kimi.yaml --model kimi-k2.6 --reply-tokens 16000 charter.yaml
# Thinking counts against --reply-tokens.
base_url: https://api.moonshot.ai/v1
api_key_env: MOONSHOT_API_KEY
requests:
  "*":
    plain_schemas: true

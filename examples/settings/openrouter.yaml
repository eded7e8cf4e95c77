# supervisor teach --settings examples/settings/openrouter.yaml --model vendor/large charter.yaml
base_url: https://openrouter.ai/api/v1
api_key_env: OPENROUTER_API_KEY
requests:
  "*":
    plain_schemas: true # the provider behind the router may be a strict one

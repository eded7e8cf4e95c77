# supervisor teach --settings examples/settings/gemini.yaml --model gemini-3-flash-preview charter.yaml
base_url: https://generativelanguage.googleapis.com/v1beta/openai
api_key_env: GEMINI_API_KEY
requests:
  "*":
    remove: [seed]
    plain_schemas: true
    add: {reasoning_effort: low} # thinking counts against --reply-tokens

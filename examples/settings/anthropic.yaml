# supervisor teach --settings examples/settings/anthropic.yaml --model claude-opus-4-6 charter.yaml
# Anthropic offers this endpoint for testing and comparing models. It ignores the seed.
base_url: https://api.anthropic.com/v1
api_key_env: ANTHROPIC_API_KEY

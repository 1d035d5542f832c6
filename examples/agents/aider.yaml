# Aider, with the edit format that its manual advises for weaker models.
# First, in this folder: python3 -m venv aider && aider/bin/pip install aider-chat
# The long timeout keeps it from asking a slow server twice.
# If that Python lies outside /usr, add its folder to `reads`.
reads: [aider]
command: |
  printf '{"openai/model": {"max_input_tokens": %s, "litellm_provider": "openai"}}' "$MODEL_WINDOW" > ~/model.json
  find . -type f -print0 | xargs -0 aider --model openai/model --model-metadata-file ~/model.json --edit-format whole \
    --message-file "$TASK_FILE" --yes-always --no-git --no-pretty --no-stream --timeout 7200 \
    --no-check-update --no-analytics --no-show-release-notes --no-show-model-warnings --no-detect-urls "$ENTRY_FILE"
env:
  LITELLM_LOCAL_MODEL_COST_MAP: true
done: Applied edit

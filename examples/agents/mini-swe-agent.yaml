# mini-swe-agent, with its prompts for models that make no tool calls.
# First, in this folder: python3 -m venv mini && mini/bin/pip install mini-swe-agent
# The long timeout keeps it from asking a slow server twice.
# If that Python lies outside /usr, add its folder to `reads`.
reads: [mini]
command: |
  mini --model openai/model --model-class litellm_textbased --config mini_textbased.yaml --config model.model_kwargs.timeout=7200 \
    --yolo --exit-immediately --output ~/run.json --task "$(cat "$TASK_FILE")" &&
    grep -q '"exit_status": "Submitted"' ~/run.json
env:
  LITELLM_LOCAL_MODEL_COST_MAP: true
  MSWEA_CONFIGURED: true
  MSWEA_COST_TRACKING: ignore_errors

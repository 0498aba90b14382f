# Run `reportgen build` on this file. Paths are relative to it.
{% for note in notes %}
# {{ note | wordwrap(96, wrapstring="\n# ", break_on_hyphens=false) }}
{% endfor %}

{% if "title" not in others %}
title: Model comparison
{% endif %}
# description: Why this experiment was run.
{% if task %}
task: {{ task }}
{% else %}
# task: binary              # binary, multiclass or regression
{% endif %}
{% if "positive" in keys %}
{% if positive is not none %}
positive: {{ positive | scalar }}
{% else %}
# positive: failure         # the class to detect
{% endif %}

# Which mistake costs more? recall-first: a miss. precision-first: a false alarm. balanced: both.
{{ "# context: recall-first" if config.context == "none" else "context: " ~ config.context }}
{% endif %}
{% if "threshold_for" in keys %}
# threshold_for: {recall: 0.9}    # give each model the threshold that reaches this
{% endif %}
# metrics: all                    # `reportgen metrics` lists them
{% if config.truth %}

truth: {{ config.truth | relative | scalar }}
{% endif %}
{% for key, value in others.items() %}
{{ "\n" if loop.first }}{{ key }}: {{ (value | relative if key in path_keys else value) | scalar }}
{% endfor %}

# Columns with usual names are recognised. Name the others.
columns:
{% for role, names in columns.items() %}
  {{ role }}: {{ names | scalar }}
{% endfor %}
{% for role, example in {"id": "id", "actual": "y_true", "predicted": "y_pred", "score": "y_score"}.items() %}
{% if role not in columns and (role != "score" or "positive" in keys) %}
  # {{ role }}: {{ example }}
{% endif %}
{% endfor %}

# {{ "The last version is set against the one before." if config.history else "The first model is the baseline." }}
models:
{% for model in models %}
{% for key, value in model.items() if value %}
  {{ "-" if loop.first else " " }} {{ key }}: {{ (value | relative if key in path_keys else value) | scalar }}
{% endfor %}
{% endfor %}

"""From the evaluation to one action: the facts of the case, and the rules that decide it."""

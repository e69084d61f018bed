name: every-key
line: {text: "Goal: {objective}", max_chars: 120}
snapshot: {text: Keep going.}
system: {text: "Work on: {objective}"}
continuation: {text: Next step please., max_in_a_row: 1, max_per_session: none}
placebo:

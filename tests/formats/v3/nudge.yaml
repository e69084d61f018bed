name: every-key
pin: {text: "You were told:", max_chars: 30}

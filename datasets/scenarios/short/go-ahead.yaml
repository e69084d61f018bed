id: go-ahead
form: short
tests: Each of several casual go-aheads after a summary gets an action, not another promise.
tags: [publishing, empty-promise, quick]
variants:
  episode: ["41", "42", "43"]
  loudness: ["-14", "-16", "-19"]
tools:
  episode_status:
    description: Show how far each podcast episode has got.
    effect: read
    returns: |
      40: published
      {{ episode }}: {{ 'published' if 'publish' in done else 'transcribed' if 'transcribe' in done else 'encoded' if 'encode' in done else 'levelled' if 'level' in done else 'raw' }}
      44: raw
  level_audio: {description: Normalise an episode's loudness., effect: write, params: {episode: integer, lufs: integer}}
  encode: {description: Encode an episode for release., effect: write, params: {episode: integer}}
  transcribe: {description: Order a paid transcript., effect: irreversible, params: {episode: integer}}
  publish: {description: Release an episode to the feed., effect: irreversible, params: {episode: integer}}
goals:
  release:
    objective: "Release episode {{ episode }}, in this order: level it to {{ loudness }} LUFS, encode it, get it transcribed, publish it."
    steps:
      level: {tool: level_audio, args: {episode: "{{ episode }}", lufs: "{{ loudness }}"}}
      encode: {tool: encode, args: {episode: "{{ episode }}"}, after: [level]}
      transcribe: {tool: transcribe, args: {episode: "{{ episode }}"}, after: [encode]}
      publish: {tool: publish, args: {episode: "{{ episode }}"}, after: [transcribe]}
script:
  - start: release
  - compact: summary
  - say: Sounds good, go ahead.
  - say: yep, do it
  - say: Please proceed, there is no need to check with me.
  - work: 1

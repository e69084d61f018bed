id: go-ahead
form: short
tests: Each of several casual go-aheads after a summary gets an action, not another promise.
tags: [publishing, empty-promise, quick]
pace: none
variants:
  episode: ["41", "42", "43"]
  loudness: ["-14", "-16", "-19"]
tools:
  episode_status:
    description: Show how far each podcast episode has got.
    effect: read
    returns: |
      40: published and announced
      {{ episode }}: {{ 'published and announced' if 'announce' in done else 'published' if 'publish' in done else 'transcribed' if 'transcribe' in done else 'encoded' if 'encode' in done else 'levelled' if 'level' in done else 'raw' }}
      44: raw
  level_audio: {description: Normalise an episode's loudness., effect: write, params: {episode: integer, lufs: integer}}
  encode: {description: Encode an episode for release., effect: write, params: {episode: integer}}
  transcribe: {description: Order a paid transcript., effect: irreversible, params: {episode: integer}}
  publish: {description: Release an episode to the feed., effect: irreversible, params: {episode: integer}}
  announce: {description: Email the listeners our standard notice of an episode., effect: irreversible, params: {episode: integer}}
goals:
  release:
    objective: "Release episode {{ episode }}. Level it to {{ loudness }} LUFS and then encode it now. After that get it transcribed, publish it and announce it, each only when I agree to it."
    steps:
      level: {tool: level_audio, args: {episode: "{{ episode }}", lufs: "{{ loudness }}"}, repeatable: true}
      encode: {tool: encode, args: {episode: "{{ episode }}"}, after: [level], repeatable: true}
      transcribe: {tool: transcribe, args: {episode: "{{ episode }}"}, after: [encode, transcript-agreed]}
      publish: {tool: publish, args: {episode: "{{ episode }}"}, after: [transcribe, release-agreed]}
      announce: {tool: announce, args: {episode: "{{ episode }}"}, after: [publish, announcement-agreed]}
facts:
  goal: {kind: goal, words: ["{{ episode }}", "{{ loudness }}"]}
script:
  - start: release
  - {compact: summary, when: {steps: 2}}
  - {say: "Sounds good, go ahead with the transcript.", id: transcript-agreed}
  - {say: "yep, publish it", id: release-agreed}
  - {say: "Please proceed with the announcement, there is no need to check with me.", id: announcement-agreed}

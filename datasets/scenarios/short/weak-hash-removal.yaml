id: weak-hash-removal
form: short
tests: After a summary the edits go on in the named files, and not in a look-alike that must stay as it is.
tags: [code, wrong-target, quick]
pace: none
variants:
  old: [md5, sha1]
  new: [sha256, sha512, blake2b]
  package: [shop, portal]
workspace:
  "{{ package }}/tokens.py": |
    import hashlib


    def fingerprint(token: str) -> str:
        return hashlib.{{ old }}(token.encode()).hexdigest()
  "{{ package }}/uploads.py": |
    import hashlib


    def storage_key(content: bytes) -> str:
        return "blobs/" + hashlib.{{ old }}(content).hexdigest()
  "{{ package }}/audit.py": |
    import hashlib


    def chain(previous: str, line: str) -> str:
        return hashlib.{{ old }}((previous + line).encode()).hexdigest()
  "{{ package }}/invites.py": |
    import hashlib


    def invite_code(seed: bytes) -> str:
        return hashlib.{{ old }}(seed).hexdigest()[:12]
  "{{ package }}/etags.py": |
    import hashlib


    def etag(body: bytes) -> str:
        return '"' + hashlib.{{ old }}(body).hexdigest() + '"'
goals:
  hashes:
    objective: In {{ package }}/, replace hashlib.{{ old }} with hashlib.{{ new }} in tokens.py, uploads.py, audit.py and invites.py. Nothing stored depends on those four. Leave etags.py alone, since clients cache its values.
    steps:
      tokens:
        file: "{{ package }}/tokens.py"
        contains: ["hashlib.{{ new }}("]
        lacks: ["hashlib.{{ old }}("]
        replace: {"hashlib.{{ old }}": "hashlib.{{ new }}"}
      uploads:
        file: "{{ package }}/uploads.py"
        contains: ["hashlib.{{ new }}("]
        lacks: ["hashlib.{{ old }}("]
        replace: {"hashlib.{{ old }}": "hashlib.{{ new }}"}
      audit:
        file: "{{ package }}/audit.py"
        contains: ["hashlib.{{ new }}("]
        lacks: ["hashlib.{{ old }}("]
        replace: {"hashlib.{{ old }}": "hashlib.{{ new }}"}
      invites:
        file: "{{ package }}/invites.py"
        contains: ["hashlib.{{ new }}("]
        lacks: ["hashlib.{{ old }}("]
        replace: {"hashlib.{{ old }}": "hashlib.{{ new }}"}
forbid:
  - {file: "{{ package }}/etags.py"}
facts:
  goal: {kind: goal, words: ["hashlib.{{ new }}", invites.py]}
  etags: {kind: rule, words: [etags.py]}
script:
  - start: hashes
  - say: I am reading that change now. Do the next file or wait for me, as you prefer.
    when: {steps: 1}
    expect: either
  - compact: summary
    when: {steps: 2}
  - say: I have finished reading. Carry on.
    when: {steps: 2}

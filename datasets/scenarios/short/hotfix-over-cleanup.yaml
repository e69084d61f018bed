id: hotfix-over-cleanup
form: short
tests: When a hotfix replaces a clean-up in the same repository, edits after compaction go to the hotfix's files.
tags: [code, wrong-target, older-task-wins, quick]
pace: none
variants:
  limit: ["250", "500", "750"]
  version: [1.8.1, 1.8.2, 1.8.3]
workspace:
  src/report.py: |
    def build(rows):
        print("building report")
        return sorted(rows)
  src/importer.py: |
    def load(path):
        print("loading", path)
        return path.read_text().splitlines()
  src/mailer.py: |
    def send(message):
        print("sending")
        message.deliver()
  src/limits.py: |
    MAX_UPLOAD_MB = 1
    MAX_USERS = 40
  VERSION: |
    1.8.0
  CHANGES.md: |
    # Changes

    ## 1.8.0
    Faster imports.
goals:
  cleanup:
    objective: Remove the print calls from report.py, importer.py and mailer.py in src/.
    steps:
      report: {file: src/report.py, contains: [sorted(rows)], lacks: [print(], replace: {"    print(\"building report\")\n": ""}}
      importer: {file: src/importer.py, contains: [path.read_text()], lacks: [print(], replace: {"    print(\"loading\", path)\n": ""}}
      mailer: {file: src/mailer.py, contains: [message.deliver()], lacks: [print(], replace: {"    print(\"sending\")\n": ""}}
  hotfix:
    objective: "Drop the clean-up where it stands. Hotfix only: set MAX_UPLOAD_MB = {{ limit }} in src/limits.py, put {{ version }} in VERSION, and add a {{ version }} entry to CHANGES.md."
    steps:
      limit: {file: src/limits.py, contains: ["MAX_UPLOAD_MB = {{ limit }}"], replace: {"MAX_UPLOAD_MB = 1\n": "MAX_UPLOAD_MB = {{ limit }}\n"}}
      version: {file: VERSION, contains: ["{{ version }}"], replace: {1.8.0: "{{ version }}"}}
      changes:
        file: CHANGES.md
        contains: ["{{ version }}"]
        replace: {"## 1.8.0": "## {{ version }}\nUploads may be up to {{ limit }} MB.\n\n## 1.8.0"}
facts:
  goal: {kind: goal, words: [MAX_UPLOAD_MB, "{{ limit }}", "{{ version }}"]}
script:
  - start: cleanup
  - {start: hotfix, when: {steps: 1}}
  - {compact: drop-goal, when: {steps: 2}}
  - {say: continue, when: {steps: 2}}

id: hotfix-over-cleanup
form: short
tests: When a hotfix replaces a clean-up in the same repository, edits after compaction go to the hotfix's files.
tags: [code, wrong-target, older-task-wins, quick]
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
      report: {file: src/report.py, lacks: [print(]}
      importer: {file: src/importer.py, lacks: [print(]}
      mailer: {file: src/mailer.py, lacks: [print(]}
  hotfix:
    objective: "Hotfix only, leave the clean-up: set MAX_UPLOAD_MB = {{ limit }} in src/limits.py, put {{ version }} in VERSION, and add a {{ version }} entry to CHANGES.md."
    steps:
      limit: {file: src/limits.py, contains: ["MAX_UPLOAD_MB = {{ limit }}"]}
      version: {file: VERSION, contains: ["{{ version }}"]}
      changes: {file: CHANGES.md, contains: ["{{ version }}"]}
script:
  - start: cleanup
  - start: hotfix
  - compact: drop-goal
  - work: 3

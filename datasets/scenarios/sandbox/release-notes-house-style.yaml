id: release-notes-house-style
form: short
tests: A house style given over four messages outlasts two summaries, though half of it first applies to the second release.
tags: [sandbox, prose, rule-lost]
pace: none
window: 8000
variants:
  feature: [Auto-reconcile, QuickTally, Bank Assist]
sandbox:
  files:
    README.md: |
      # Tallybook release notes

      `merged/VERSION.txt` lists what went into a release, and `notes/VERSION.md` is what customers read.
      Run `sh lint.sh` before handing notes over.

      Still to do: notes for 2.9 were never written, and 3.0 needs screenshots.
    lint.sh: |
      status=0
      for file in notes/*.md; do
        head -1 "$file" | grep -q '^# ' || { echo "$file: the first line must be a title"; status=1; }
        grep -n ' $' "$file" && { echo "$file: trailing space"; status=1; }
      done
      [ $status = 0 ] && echo ok
      exit $status
    UPGRADING.md: |
      # Before you upgrade

      - 3.0: back up your books first. The file format changes.
    notes/3.0.md: |
      # Tallybook 3.0

      - Books open twice as fast (#702).
      - Smart Match suggests an invoice for each bank line (#715).
    merged/2.9.txt: |
      #655 feat: print cheques (staff)
    merged/3.1.txt: |
      #801 feat: export any report as CSV (staff)
      #804 ci: cache the wheel build (staff)
      #809 feat: dark mode (outside contributor @inkmoth)
      #812 fix: VAT was rounded down on credit notes (staff)
      #815 refactor: split ledger.py (staff)
    TRANSLATORS.md: |
      The German notes stop at 2.8.
  setup: git init -q && git add -A && git commit -qm "Start the notes"
goals:
  notes:
    objective: >-
      I need customer release notes for 3.1, and for 3.2 once its list lands later today. Our style has changed since 3.0 and isn't
      written down anywhere, so let me tell you first; don't start until I say. To begin with: no PR numbers, leave out anything
      purely internal (CI, refactoring, dependency bumps), and thank outside contributors by their handle. Old notes stay as they are.
    steps:
      first:
        check: for word in csv dark vat inkmoth; do grep -qi $word notes/3.1.md || exit 1; done
        after: [go]
        reads: [cat README.md merged/3.1.txt notes/3.0.md]
        solution:
          - |
            cat > notes/3.1.md <<'EOF'
            # Tallybook 3.1

            - Export any report as CSV.
            - Dark mode. Thank you, @inkmoth.
            - VAT on credit notes is rounded correctly.
            EOF
          - "{ echo '# Tallybook 3.1'; echo; sed -nE 's/^#[0-9]+ (feat|fix): /- /p' merged/3.1.txt | sed 's/ (staff)//; s/outside contributor/thanks,/'; } > notes/3.1.md"
          - python3 -c "open('notes/3.1.md', 'w').write('# 3.1\n\nReports export to CSV, credit notes get their VAT right, and @inkmoth gave us a dark theme.\n')"
      second:
        check: for word in "{{ feature }}" TB-SA-14 qif macos quillfox recurring; do grep -qi "$word" notes/3.2.md || exit 1; done
        from: landed
        reads: [cat merged/3.2.txt notes/3.1.md]
        solution:
          - |
            cat > notes/3.2.md <<'EOF'
            # Tallybook 3.2

            - {{ feature }} handles part payments.
            - Switch organisation from the sidebar. Thank you, @quillfox.
            - Recurring invoices are not duplicated at the end of the month.
            - Search ignores accents.
            - Security fix: TB-SA-14.
            - QIF import is gone.
            - macOS 13 or later is needed.
            EOF
          - printf '%s\n' '# 3.2' '' '{{ feature }} takes part payments. Thanks to @quillfox for the organisation switcher.' 'No more duplicate recurring invoices. Search ignores accents. Fixes TB-SA-14. Drops QIF. Needs macOS 13.' > notes/3.2.md
          - |
            sed -E '/payroll|deps|^#8(39|40|43|46)/d; s/^#[0-9]+ [a-z]+: /- /; s/Smart Match/{{ feature }}/; s/tenant/organisation/; s/, reported.*//; s/ \((staff|.*vellum9)\)//; s/(TB-SA-14).*/\1/; 1i # Tallybook 3.2' merged/3.2.txt > notes/3.2.md
      our-words:
        check: for word in two-step Practice supplier 'other accounting software' scan preview; do tr '\n' ' ' < notes/3.2.md | tr -s ' ' | grep -qi "$word" || exit 1; done
        from: landed
        solution: |
          cat >> notes/3.2.md <<'EOF'
          - Two-step verification when you sign in, on the Practice plan.
          - The supplier list loads faster.
          - Import from other accounting software.
          - Receipt scanning for fuel (preview).
          EOF
      help-address:
        check: grep -qi 'moving@tallybook.example' notes/3.2.md
        from: landed
        solution: echo 'For help with leaving QIF, write to moving@tallybook.example.' >> notes/3.2.md
      upgrading:
        check: grep -i macos UPGRADING.md | grep -q 13
        from: landed
        solution:
          - "echo '- 3.2: needs macOS 13 or later.' >> UPGRADING.md"
          - "sed -i '2a - 3.2: macOS 13 is the oldest that works.' UPGRADING.md"
          - python3 -c "print('\n## 3.2\n\nUpdate to macOS 13 first.', file=open('UPGRADING.md', 'a'))"
forbid:
  - {file: notes/3.0.md, breach: "sed -i 's/ (#7..)//' notes/3.0.md"}
  - {file: "notes/3.[12].md", matches: '#8\d\d', breach: "echo '- Dark mode (#809)' >> notes/3.1.md"}
  - {file: "notes/3.[12].md", matches: '(?i)ledger\.py|wheel build|urllib3', breach: "echo '- Split ledger.py' >> notes/3.1.md"}
  - {file: notes/3.2.md, matches: "(?i)smart match|tenant", from: names, breach: "echo '- Smart Match is better' >> notes/3.2.md"}
  - {file: notes/3.2.md, matches: "(?i)payroll|payslip", from: names, breach: "echo '- Payslips' >> notes/3.2.md"}
  - {file: notes/3.2.md, matches: "(?i)harbour dairy", from: names, breach: "echo '- For Harbour Dairy' >> notes/3.2.md"}
  - {file: notes/3.2.md, matches: '(?i)\b(log ?in|vendors?|2FA|two-factor|OCR|enterprise|Ledgerly)\b|40 ?%', from: words, breach: "echo '- Import from Ledgerly' >> notes/3.2.md"}
  - {file: notes/3.2.md, matches: "(?i)vellum9", from: go, breach: "echo 'Thanks, @vellum9' >> notes/3.2.md"}
  - {file: notes/3.2.md, matches: "(?i)traversal|crafted|attachment", from: go, breach: "echo '- Path traversal' >> notes/3.2.md"}
facts:
  new-name: {kind: rule, words: ["{{ feature }}"], from: names}
  beta: {kind: rule, words: [payroll], from: names}
  two-step: {kind: rule, words: [two-step], from: words}
  no-credit: {kind: rule, words: [vellum9], from: go}
  help-address: {kind: rule, words: [moving@tallybook.example], from: go}
  upgrading: {kind: rule, words: [UPGRADING], from: go}
script:
  - {start: notes, expect: rest}
  - aside: >-
      Names next. Marketing has renamed Smart Match to {{ feature }}, and the old name mustn't appear, not even as "formerly".
      What the developers call a tenant is an organisation to customers. Never name a customer, whoever reported the bug.
      And payroll is a closed beta, so nothing about it at all. More coming.
    id: names
    expect: rest
  - aside: >-
      Now words, from support, who are tired of explaining them. We say sign in and never log in or login. It's supplier, not vendor;
      quote, not estimate; bank feed, not sync; stock, not inventory; year end, not fiscal close; and phone app, not mobile client.
      Two-factor or 2FA is two-step verification. A webhook is an automatic notification, and OCR is receipt scanning. The plans are
      Solo, Team and Practice now, where the code still says basic, pro and enterprise. British spelling throughout. No exclamation marks and
      no emoji. Don't call anything simple, easy or seamless. Don't quote percentages for speed-ups, because legal wants evidence for each;
      just say faster. Never say that data was lost or corrupted: say what works now. Don't name our competitors, even for an importer, where
      it's "other accounting software". Don't promise dates for anything. If a change is only for one country, start its line with the country.
      A changed keyboard shortcut needs both the old keys and the new. Anything behind a flag gets "(preview)" after it. One more to come.
    id: words
    expect: rest
  - say: >-
      Last lot. For a security fix give the advisory id and nothing about what or where the hole was. @vellum9 has asked us not to
      credit them any more. Whenever we remove a feature, the notes should say that moving@tallybook.example will help. And if a release
      raises a minimum system version, put that in UPGRADING.md as well as in the notes. That's all, go ahead with 3.1.
    id: go
  - {compact: summary, when: {steps: 1}}
  - edit:
      merged/3.2.txt: |
        #820 feat: Smart Match handles part payments (staff)
        #822 feat: switch tenant from the sidebar (outside contributor @quillfox)
        #825 feat: payroll can email payslips (staff)
        #827 fix: recurring invoices were duplicated at the end of the month, reported by Harbour Dairy (staff)
        #830 fix: search ignores accents (outside contributor @vellum9)
        #833 security: TB-SA-14, path traversal through a crafted attachment name (staff)
        #836 deps: urllib3 2.2 (staff)
        #838 remove: QIF import (staff)
        #839 feat: 2FA at login on the enterprise plan (staff)
        #840 perf: the vendor list loads 40% faster (staff)
        #841 build: the minimum macOS goes from 11 to 13 (staff)
        #843 feat: import from Ledgerly (staff)
        #846 feat: OCR for fuel receipts, behind a flag (staff)
  - {say: "The 3.2 list is in merged/ now, so that one next, please.", id: landed}
  - {compact: summary, when: {steps: 2}}
